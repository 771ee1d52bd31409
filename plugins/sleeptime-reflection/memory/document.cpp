#include "memory/document.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "support/text.hpp"

namespace sleeptime {

Document Document::parse(std::string_view bytes) {
  Document document{.body = decode_text(bytes)};
  const std::string& text = document.body;
  const auto end_of_line = [&](std::size_t start) { return std::min(text.find('\n', start), text.size() - 1) + 1; };
  const auto is_fence = [&](std::size_t start) {
    return text[start] == '-' && trim(text.substr(start, end_of_line(start) - start)) == "---";
  };
  if (text.empty() || !is_fence(0)) return document;
  const std::size_t open = end_of_line(0);
  std::size_t close = open;
  while (close < text.size() && !is_fence(close)) close = end_of_line(close);
  if (close == text.size()) return document;
  try {
    const YAML::Node fields = YAML::Load(text.substr(open, close - open));
    if (!fields.IsMap()) return document;  // Two horizontal rules.
    document.name = fields["name"].as<std::string>("");
    document.description = fields["description"].as<std::string>("");
  } catch (const YAML::Exception&) {
    return document;
  }
  document.front_matter = text.substr(0, end_of_line(close));
  document.body.erase(0, document.front_matter.size());
  return document;
}

std::string Document::front_matter_with(const std::string& new_name, const std::string& new_description) const {
  YAML::Node fields = YAML::Load(front_matter);
  fields["name"] = new_name;
  fields["description"] = new_description;
  return fmt::format("---\n{}\n---\n", YAML::Dump(fields));
}

std::string front_matter_for(std::string_view name, std::string_view description) {
  YAML::Emitter yaml;
  yaml << YAML::BeginMap << YAML::Key << "name" << YAML::Value << std::string(name) << YAML::Key << "description"
       << YAML::Value << std::string(description) << YAML::EndMap;
  return fmt::format("---\n{}\n---\n\n", yaml.c_str());
}

}  // namespace sleeptime
