#include "support/text.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

#include <fmt/core.h>
#include <piso/json.hpp>

namespace sleeptime {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// By way of JSON, whose escapes are UTF-16.
std::string from_utf16(std::string_view bytes, bool is_big_endian) {
  std::string json = "\"";
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const auto byte = [&](bool second) { return static_cast<unsigned char>(bytes[at + (second ? 1 : 0)]); };
    json += fmt::format("\\u{:02x}{:02x}", byte(!is_big_endian), byte(is_big_endian));
  }
  return piso::sdk::Json::adopt(json + '"').string();
}

}  // namespace

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + ('a' - 'A')) : letter;
  return lower;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + from.size())) {
    result.append(text.substr(0, at)).append(to);
  }
  return result.append(text);
}

std::string join(const Strings& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

Strings lines_of(std::string_view text) {
  Strings lines;
  while (!text.empty()) {
    lines.emplace_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

Strings words_of(std::string_view text) {
  Strings words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size()))) {
    words.emplace_back(text.substr(0, text.find_first_of(kBlanks)));
  }
  return words;
}

std::string counted(std::size_t count, std::string_view singular, std::string_view plural) {
  return fmt::format("{} {}", count, count == 1 ? singular : plural);
}

std::size_t count_characters(std::string_view text) {
  return text.size() - static_cast<std::size_t>(std::ranges::count_if(text, is_continuation));
}

std::string shorten(std::string_view text, std::size_t max_characters) {
  if (count_characters(text) <= max_characters) return std::string(text);
  std::size_t end = 0;
  for (std::size_t seen = 0; is_continuation(text[end]) || ++seen < max_characters;) ++end;
  return std::string(text.substr(0, end)) + "…";
}

std::string one_line(std::string_view text, std::size_t max_characters) {
  std::string line = join(words_of(text), " ");
  std::erase_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; });
  return shorten(line, max_characters);
}

std::size_t character_boundary(std::string_view text, std::size_t place) {
  while (place > 0 && place < text.size() && is_continuation(text[place])) --place;
  return std::min(place, text.size());
}

std::string decode_text(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return decode_text(from_utf16(bytes.substr(2), bytes[0] == '\xFE'));
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  return replace_all(replace_all(bytes, "\r\n", "\n"), "\r", "\n");
}

bool is_text(std::string_view text) {
  int awaited = 0;
  for (const char byte : text) {
    const auto value = static_cast<unsigned char>(byte);
    if (value == 0 || value > 0xF4 || is_continuation(byte) != (awaited > 0)) return false;
    awaited = awaited > 0 ? awaited - 1 : value >= 0xF0 ? 3 : value >= 0xE0 ? 2 : value >= 0xC0 ? 1 : 0;
  }
  return awaited == 0;
}

Strings new_lines(std::string_view before, std::string_view after) {
  const Strings old_lines = lines_of(before);
  const std::set<std::string_view> known(old_lines.begin(), old_lines.end());
  Strings lines = lines_of(after);
  std::erase_if(lines, [&](const std::string& line) { return trim(line).empty() || known.contains(line); });
  return lines;
}

std::string digest_of(std::string_view text) {
  std::uint64_t state = 0xcbf29ce484222325;
  for (const char byte : text) state = (state ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return fmt::format("{:016x}", state);
}

}  // namespace sleeptime
