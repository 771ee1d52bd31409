#include "config/front_matter.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/text_file.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxFrontMatterBytes = 64 << 10;

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

bool is_fence(std::string_view line) { return line.starts_with("---") && trim(line) == "---"; }

std::map<std::string, std::string> parse_yaml_fields(const std::string& yaml) {
  if (yaml.size() > kMaxFrontMatterBytes) throw Error("the front matter is larger than {} bytes", kMaxFrontMatterBytes);
  std::map<std::string, std::string> fields;
  try {
    const YAML::Node root = YAML::Load(yaml);
    if (!root.IsMap()) return fields;
    for (const auto& entry : root) {
      if (entry.second.IsScalar()) fields[entry.first.Scalar()] = sanitize_utf8(trim(entry.second.Scalar()));
    }
  } catch (const YAML::Exception& error) {
    throw Error("invalid front matter at line {}: {} (a value with \": \" in it needs quotes)", error.mark.line + 2,
                one_line(error.msg, 100));
  }
  return fields;
}

}  // namespace

std::string MarkdownDocument::field(const std::string& name) const {
  return fields.contains(name) ? fields.at(name) : std::string();
}

MarkdownDocument parse_markdown_document(std::string_view text) {
  std::string_view rest = text = trim(text);
  if (!is_fence(take_line(rest))) return {.body = std::string(text)};
  std::string yaml;
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    if (is_fence(line)) return {parse_yaml_fields(yaml), std::string(trim(rest))};
    yaml.append(line).push_back('\n');
  }
  throw Error("the front matter has no closing ---");
}

std::optional<MarkdownDocument> read_markdown_document(const Path& path, const Warn& warn) {
  const auto text = read_markdown_file(path, warn);
  if (!text) return std::nullopt;
  try {
    return parse_markdown_document(*text);
  } catch (const Error& error) {
    warn(fmt::format("{}: {}", path.native(), error.what()));
    return std::nullopt;
  }
}

}  // namespace piso
