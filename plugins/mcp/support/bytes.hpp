#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mcp {

std::string sha256_hex(std::string_view bytes);
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

/// Whether `text` is not empty and has only ASCII letters, digits and the characters of `others`.
bool is_made_of(std::string_view text, std::string_view others);

}  // namespace mcp
