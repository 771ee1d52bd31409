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

using Fields = std::map<std::string, std::string>;

Fields scalar_fields(const std::string& yaml) {
  Fields fields;
  const YAML::Node root = YAML::Load(yaml);
  if (!root.IsMap()) return fields;
  for (const auto& entry : root) {
    if (entry.second.IsScalar()) fields[entry.first.Scalar()] = sanitize_utf8(trim(entry.second.Scalar()));
    // In `argument-hint: [file]` the brackets are meant as text.
    if (entry.second.IsSequence() && entry.second.size() == 1 && entry.second[0].IsScalar() &&
        entry.second.Style() == YAML::EmitterStyle::Flow) {
      fields[entry.first.Scalar()] = '[' + sanitize_utf8(entry.second[0].Scalar()) + ']';
    }
  }
  return fields;
}

/// For front matter that is not quite YAML, as `description: Use when: …` is not. Each key is read on its own, and a
/// value that YAML refuses is taken as it stands. There is no value if a line belongs to no key.
std::optional<Fields> fields_as_written(std::string_view yaml) {
  Fields fields;
  while (!yaml.empty()) {
    std::string entry(take_line(yaml));
    if (trim(entry).empty() || entry.starts_with('#')) continue;
    const std::size_t colon = entry.find(':');
    const std::string key = entry.substr(0, colon);
    if (colon == std::string::npos || !is_plain_identifier(key)) return std::nullopt;
    while (!yaml.empty() && contains(" \t\n-", yaml.substr(0, 1))) entry.append("\n").append(take_line(yaml));
    try {
      fields.merge(scalar_fields(entry));
    } catch (const YAML::Exception&) {
      fields[key] = one_line(std::string_view(entry).substr(colon + 1), kMaxFrontMatterBytes);
    }
  }
  return fields;
}

Fields parse_yaml_fields(const std::string& yaml) {
  if (yaml.size() > kMaxFrontMatterBytes) throw Error("the front matter is larger than {} bytes", kMaxFrontMatterBytes);
  try {
    return scalar_fields(yaml);
  } catch (const YAML::Exception& error) {
    if (std::optional<Fields> fields = fields_as_written(yaml)) return *std::move(fields);
    throw Error("invalid front matter at line {}: {}", error.mark.line + 2, one_line(error.msg, 100));
  }
}

}  // namespace

std::string MarkdownDocument::field(const std::string& name) const {
  return fields.contains(name) ? fields.at(name) : std::string();
}

MarkdownDocument parse_markdown_document(std::string_view text) {
  text = trim(text);
  std::string_view rest = text;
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
