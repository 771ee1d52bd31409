#include "tools/encoding.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

/// Bytes 0x80 to 0x9F of Windows-1252. The five that it leaves open stand for themselves, as all other bytes do.
constexpr std::u32string_view kWindowsCharacters = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
static_assert(kWindowsCharacters.size() == 32);

char32_t windows_character(unsigned char byte) {
  return byte >= 0x80 && byte < 0xA0 ? kWindowsCharacters[byte - 0x80] : byte;
}

void append_code_point(std::string& text, char32_t point) {
  const int trailing = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  constexpr unsigned kLeads[] = {0x00, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLeads[trailing] | point >> (6 * trailing));
  for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (point >> (6 * i) & 0x3F));
}

/// Removes the first character from `text`. Unlike a strict decoder, it lets a surrogate through.
char32_t take_code_point(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t trailing = lead < 0xC0 ? 0 : lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
  char32_t point = trailing == 0 ? lead : lead & (0x3FU >> trailing);
  for (const char byte : text.substr(1, trailing)) point = point << 6 | (byte & 0x3F);
  text.remove_prefix(std::min(text.size(), trailing + 1));
  return point;
}

std::string decode_utf16_units(std::string_view bytes, bool big_endian) {
  const auto unit_at = [&](std::size_t at) -> char32_t {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(bytes[at + i]); };
    return big_endian ? byte(0) << 8 | byte(1) : byte(1) << 8 | byte(0);
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t point = unit_at(at);
    if (point >> 10 == 0xD800 >> 10 && at + 3 < bytes.size() && unit_at(at + 2) >> 10 == 0xDC00 >> 10) {
      at += 2;
      point = 0x10000 + ((point & 0x3FF) << 10 | (unit_at(at) & 0x3FF));
    }
    append_code_point(text, point);
  }
  return text;
}

void append_utf16(std::string& bytes, char32_t point, bool big_endian) {
  if (point >= 0x10000) {
    append_utf16(bytes, 0xD800 | (point - 0x10000) >> 10, big_endian);
    point = 0xDC00 | (point & 0x3FF);
  }
  bytes += static_cast<char>(big_endian ? point >> 8 : point);
  bytes += static_cast<char>(big_endian ? point : point >> 8);
}

char windows_byte(char32_t point) {
  if (point < 0x80 || (point >= 0xA0 && point <= 0xFF)) return static_cast<char>(point);
  if (const auto at = kWindowsCharacters.find(point); at != std::u32string_view::npos) {
    return static_cast<char>(0x80 + at);
  }
  std::string character;
  append_code_point(character, point);
  throw Error("the file is not UTF-8, and Windows-1252, as which it is read, has no \"{}\"", character);
}

}  // namespace

bool has_utf16_bom(std::string_view head) { return head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF"); }

Encoding detect_encoding(std::string_view bytes) {
  if (has_utf16_bom(bytes) && bytes.size() % 2 == 0) return bytes[0] == '\xFF' ? Encoding::Utf16Le : Encoding::Utf16Be;
  std::size_t multibyte = 0;
  std::size_t stray = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (static_cast<unsigned char>(bytes[at]) < 0x80) continue;
    const std::size_t length = utf8_sequence_length(bytes.substr(at));
    ++(length == 0 ? stray : multibyte);
    if (length > 0) at += length - 1;
  }
  return stray > multibyte ? Encoding::Windows1252 : Encoding::Utf8;
}

std::string_view name_of(Encoding encoding) {
  constexpr std::string_view kNames[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "Windows-1252"};
  return kNames[static_cast<std::size_t>(encoding)];
}

std::string decode_text(std::string_view bytes, Encoding encoding) {
  if (encoding == Encoding::Utf8) return std::string(bytes);
  if (encoding != Encoding::Windows1252) return decode_utf16_units(bytes, encoding == Encoding::Utf16Be);
  std::string text;
  for (const char byte : bytes) append_code_point(text, windows_character(static_cast<unsigned char>(byte)));
  return text;
}

std::string encode_text(std::string_view text, Encoding encoding) {
  if (encoding == Encoding::Utf8) return std::string(text);
  std::string bytes;
  while (!text.empty()) {
    const char32_t point = take_code_point(text);
    if (encoding == Encoding::Windows1252) {
      bytes += windows_byte(point);
    } else {
      append_utf16(bytes, point, encoding == Encoding::Utf16Be);
    }
  }
  return bytes;
}

}  // namespace piso
