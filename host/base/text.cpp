#include "base/text.hpp"

#include <algorithm>
#include <cctype>

namespace piso {

bool is_identifier_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
}

bool is_plain_identifier(std::string_view text) {
  return !text.empty() && text.size() <= kMaxIdentifierLength && std::ranges::all_of(text, is_identifier_character);
}

std::string base64_encode(std::string_view bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string encoded;
  encoded.reserve((bytes.size() + 2) / 3 * 4);
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned bits = 0;
    for (std::size_t i = 0; i < 3; ++i) {
      bits = bits << 8 | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0);
    }
    for (std::size_t i = 0; i < 4; ++i) encoded += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return encoded;
}

}  // namespace piso
