#pragma once

#include <cctype>
#include <string_view>

namespace reminder {

/// Whether a line has more Chinese characters than other words, and no Japanese kana. In UTF-8, the characters begin
/// with the bytes E4 to E9, and kana with E3 81 to E3 83.
inline bool is_chinese_line(std::string_view line) {
  for (const char* kana : {"\xE3\x81", "\xE3\x82", "\xE3\x83"}) {
    if (line.find(kana) != std::string_view::npos) return false;
  }
  int characters = 0;
  int words = 0;
  unsigned char previous = ' ';
  for (const unsigned char byte : line) {
    if (byte >= 0xE4 && byte <= 0xE9) ++characters;
    if (previous == ' ' && (std::isalpha(byte) != 0 || (byte >= 0xC0 && byte < 0xE2))) ++words;
    previous = byte;
  }
  return characters > words;
}

/// People put their own words before or after the code and logs that they paste, so only the outer lines count.
inline bool is_chinese(std::string_view prompt) {
  while (prompt.starts_with('\n')) prompt.remove_prefix(1);
  while (prompt.ends_with('\n')) prompt.remove_suffix(1);
  return is_chinese_line(prompt.substr(0, prompt.find('\n'))) || is_chinese_line(prompt.substr(prompt.rfind('\n') + 1));
}

}  // namespace reminder
