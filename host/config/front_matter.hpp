#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.hpp"
#include "base/warn.hpp"

namespace piso {

/// Markdown with optional YAML between two `---` lines at its start.
struct MarkdownDocument {
  std::map<std::string, std::string> fields;  ///< Those with a plain value.
  std::string body;

  std::string field(const std::string& name) const;
};

/// Throws an Error that gives the line.
MarkdownDocument parse_markdown_document(std::string_view text);

/// No value if there is no such file, or, with a warning, if it cannot be used.
std::optional<MarkdownDocument> read_markdown_document(const Path& path, const Warn& warn);

}  // namespace piso
