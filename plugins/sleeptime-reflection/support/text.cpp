#include "support/text.hpp"

#include <algorithm>
#include <cstdint>
#include <set>

#include <fmt/core.h>
#include <piso/encoding.hpp>

namespace sleeptime {
namespace {

using piso::sdk::is_utf8_continuation;

constexpr std::string_view kBlanks = " \t\r\n";

}  // namespace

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

std::string shorten(std::string_view text, std::size_t max_characters) {
  if (count_characters(text) <= max_characters) return std::string(text);
  std::size_t end = 0;
  for (std::size_t seen = 0;; ++end) {
    if (is_utf8_continuation(text[end])) continue;
    ++seen;
    if (seen >= max_characters) break;  // The ellipsis takes the place of this character.
  }
  return std::string(text.substr(0, end)) + "…";
}

std::string one_line(std::string_view text, std::size_t max_characters) {
  std::string line = join(words_of(text), " ");
  std::erase_if(line, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; });
  return shorten(line, max_characters);
}

std::size_t character_boundary(std::string_view text, std::size_t place) {
  while (place > 0 && place < text.size() && is_utf8_continuation(text[place])) --place;
  return std::min(place, text.size());
}

std::string decode_text(std::string_view bytes) {
  const piso::sdk::Decoded decoded = piso::sdk::decode_text(bytes);
  return decoded.is_text ? piso::sdk::with_line_feeds(decoded.text) : std::string(bytes);
}

bool is_text(std::string_view text) { return piso::sdk::is_valid_utf8(text) && text.find('\0') == text.npos; }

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
