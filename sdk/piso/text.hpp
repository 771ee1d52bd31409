// Text helpers that piso and its plugins share. Text is UTF-8, and sizes are in bytes unless a name says otherwise.
// <piso/plugin.hpp> does not include this header, so its names never clash with a plugin's own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace piso::sdk {

inline constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";
inline constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n\f\v";
  const auto first = text.find_first_not_of(kBlanks);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

/// Changes ASCII letters only.
inline std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

inline std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

/// The views point into `text`. Empty parts are kept, so n separators give n + 1 parts.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; (at = text.find(separator)) != std::string_view::npos; text.remove_prefix(at + 1)) {
    parts.push_back(text.substr(0, at));
  }
  parts.push_back(text);
  return parts;
}

inline std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (const std::string& part : parts) {
    if (&part != &parts.front()) joined += separator;
    joined += part;
  }
  return joined;
}

inline std::string_view without_bom(std::string_view text) {
  return text.substr(text.starts_with(kUtf8Bom) ? kUtf8Bom.size() : 0);
}

/// CRLF and a lone CR become LF.
inline std::string with_line_feeds(std::string_view text) {
  return contains(text, "\r") ? replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n") : std::string(text);
}

// ---- UTF-8

/// Whether the byte belongs to a character that began before it.
inline bool is_utf8_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// The length of the character that `text` starts with, or 0 if that is not whole, valid UTF-8.
inline std::size_t utf8_sequence_length(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  if (!std::all_of(text.begin() + 1, text.begin() + length, is_utf8_continuation)) return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xE0 && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool not_a_character = (lead == 0xED && second >= 0xA0) || (lead == 0xF4 && second >= 0x90);
  return overlong || not_a_character ? 0 : length;
}

/// How many bytes at the start are valid UTF-8.
inline std::size_t valid_utf8_length(std::string_view text) {
  std::size_t valid = 0;
  while (valid < text.size()) {
    const bool is_ascii = static_cast<unsigned char>(text[valid]) < 0x80;  // Most text is, and this saves a call.
    const std::size_t length = is_ascii ? 1 : utf8_sequence_length(text.substr(valid));
    if (length == 0) break;
    valid += length;
  }
  return valid;
}

inline bool is_valid_utf8(std::string_view text) { return valid_utf8_length(text) == text.size(); }

/// Each invalid byte becomes U+FFFD.
inline std::string sanitize_utf8(std::string_view text) {
  std::string clean;
  clean.reserve(text.size());
  for (std::size_t valid = 0; (valid = valid_utf8_length(text)) < text.size(); text.remove_prefix(valid + 1)) {
    clean.append(text.substr(0, valid)).append(kReplacementCharacter);
  }
  return clean.append(text);
}

inline std::size_t count_characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_utf8_continuation));
}

/// At most `max_bytes` from the start, and never half a character.
inline std::string_view utf8_head(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && is_utf8_continuation(text[max_bytes])) --max_bytes;
  return text.substr(0, max_bytes);
}

/// The same from the end.
inline std::string_view utf8_tail(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  text.remove_prefix(text.size() - max_bytes);
  while (!text.empty() && is_utf8_continuation(text.front())) text.remove_prefix(1);
  return text;
}

/// For a stream: takes all out of `pending` but a last character whose other bytes have yet to come.
inline std::string take_whole_characters(std::string& pending) {
  std::size_t end = pending.size();
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, pending.size()); ++back) {
    const std::string_view tail = std::string_view(pending).substr(pending.size() - back);
    if (is_utf8_continuation(tail[0])) continue;
    if (utf8_sequence_length(tail) == 0) end -= back;
    break;
  }
  std::string whole = pending.substr(0, end);
  pending.erase(0, end);
  return whole;
}

// ---- Text for a terminal

namespace detail {

/// The length of the escape sequence that `text` starts with (ECMA-48).
inline std::size_t escape_sequence_length(std::string_view text) {
  const auto skip = [&](std::size_t at, char low, char high) {
    while (at < text.size() && text[at] >= low && text[at] <= high) ++at;
    return at;
  };
  if (text.size() < 2) return 1;
  if (contains("]PX^_", text.substr(1, 1))) {
    // A string ends at BEL or ST. One that is never closed must not swallow the lines after it.
    const std::size_t end = std::min(text.find_first_of("\a\x1b\n", 2), text.size());
    return end + (text.substr(end).starts_with("\x1b\\") ? 2 : 0);
  }
  const std::size_t last = text[1] == '[' ? skip(2, ' ', '?') : skip(1, ' ', '/');
  return last < text.size() && text[last] >= '0' && text[last] <= '~' ? last + 1 : last;
}

}  // namespace detail

/// Valid UTF-8 that cannot drive a terminal: escape sequences and all control characters but \n and \t are removed.
inline std::string strip_controls(std::string_view text) {
  std::string clean;
  clean.reserve(text.size());
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const std::size_t length = byte == 0x1B ? detail::escape_sequence_length(text) : utf8_sequence_length(text);
    const bool is_c0 = (byte < 0x20 && byte != '\n' && byte != '\t') || byte == 0x7F;
    const bool is_c1 = byte == 0xC2 && length == 2 && static_cast<unsigned char>(text[1]) < 0xA0;
    if (!is_c0 && !is_c1) clean += length == 0 ? kReplacementCharacter : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return clean;
}

/// `text` as one clean line of at most about `max_bytes`, for a message or a label.
inline std::string one_line(std::string_view text, std::size_t max_bytes) {
  text = trim(text);
  std::string line;
  for (const char c : strip_controls(utf8_head(text, max_bytes))) {
    const bool blank = c == ' ' || c == '\n' || c == '\t';
    if (!blank || !line.ends_with(' ')) line += blank ? ' ' : c;
  }
  return text.size() > max_bytes ? line + "…" : line;
}

}  // namespace piso::sdk
