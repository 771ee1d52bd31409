// JSON as text: checking it, stepping over its values, quoting and unquoting.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>

namespace piso::sdk::detail {

inline constexpr int kMaxDepth = 256;
inline constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
inline constexpr std::string_view kEscapedCharacters = "\"\\/\b\f\n\r\t";

inline void skip_any_of(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

inline void skip_space(std::string_view& text) { skip_any_of(text, " \t\r\n"); }

inline bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// ---- Checking. Each function consumes what it accepts.

inline bool accept_digits(std::string_view& text) {
  const std::size_t before = text.size();
  skip_any_of(text, "0123456789");
  return text.size() < before;
}

inline bool accept_number(std::string_view& text) {
  skip(text, "-");
  if (!skip(text, "0") && !accept_digits(text)) return false;
  if (skip(text, ".") && !accept_digits(text)) return false;
  if (!skip(text, "e") && !skip(text, "E")) return true;
  if (!skip(text, "+")) skip(text, "-");
  return accept_digits(text);
}

inline bool accept_code_unit(std::string_view& text, unsigned& unit) {
  if (text.size() < 4 || std::from_chars(text.data(), text.data() + 4, unit, 16).ptr != text.data() + 4) return false;
  text.remove_prefix(4);
  return true;
}

inline bool accept_string(std::string_view& text) {
  if (!skip(text, "\"")) return false;
  while (!text.empty() && static_cast<unsigned char>(text[0]) >= ' ') {
    if (skip(text, "\"")) return true;
    if (unsigned unit = 0; skip(text, "\\u")) {
      if (!accept_code_unit(text, unit)) return false;
      continue;
    }
    if (skip(text, "\\") && (text.empty() || kEscapeLetters.find(text[0]) == std::string_view::npos)) return false;
    text.remove_prefix(1);
  }
  return false;
}

inline bool accept_value(std::string_view& text, int depth = 0) {
  skip_space(text);
  const bool is_object = skip(text, "{");
  if (!is_object && !skip(text, "[")) {
    if (text.starts_with('"')) return accept_string(text);
    return skip(text, "true") || skip(text, "false") || skip(text, "null") || accept_number(text);
  }
  const std::string_view close = is_object ? "}" : "]";
  skip_space(text);
  if (skip(text, close)) return true;
  do {
    skip_space(text);
    if (is_object && !accept_string(text)) return false;
    skip_space(text);
    if (is_object && !skip(text, ":")) return false;
    if (depth == kMaxDepth || !accept_value(text, depth + 1)) return false;
    skip_space(text);
  } while (skip(text, ","));
  return skip(text, close);
}

// ---- Reading text that is known to be valid

/// The position after the string that opens at `quote`.
inline std::size_t string_end(std::string_view text, std::size_t quote) {
  while ((quote = text.find('"', quote + 1)) != std::string_view::npos) {
    const std::size_t backslashes = quote - 1 - text.find_last_not_of('\\', quote - 1);
    if (backslashes % 2 == 0) return quote + 1;
  }
  return text.size();
}

/// Takes the next key or value from the inside of an object or array. Empty at its end.
inline std::string_view take_value(std::string_view& inside) {
  skip_any_of(inside, ",: \t\r\n");
  std::size_t end = 0;
  for (int depth = 0; end < inside.size();) {
    const char c = inside[end];
    if (depth == 0 && (c == ',' || c == ':' || static_cast<unsigned char>(c) <= ' ')) break;
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    end = c == '"' ? string_end(inside, end) : end + 1;
  }
  const std::string_view value = inside.substr(0, end);
  inside.remove_prefix(end);
  return value;
}

/// The lead byte tells how many follow, and each of those carries six bits of the code point.
inline void append_utf8(std::string& out, unsigned code) {
  constexpr unsigned kLeadBytes[] = {0x00, 0xC0, 0xE0, 0xF0};
  const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(kLeadBytes[following] | (code >> (6 * following)));
  for (int i = following - 1; i >= 0; --i) out += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3F));
}

/// What follows `\u`. Half a surrogate pair becomes U+FFFD.
inline unsigned take_code_point(std::string_view& text) {
  unsigned high = 0;
  unsigned low = 0;
  accept_code_unit(text, high);
  if (high < 0xD800 || high > 0xDFFF) return high;
  std::string_view rest = text;
  const bool has_second = high <= 0xDBFF && skip(rest, "\\u") && accept_code_unit(rest, low);
  if (!has_second || low < 0xDC00 || low > 0xDFFF) return 0xFFFD;
  text = rest;
  return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
}

inline std::string unquote(std::string_view quoted) {
  std::string_view rest = quoted.substr(1, quoted.size() - 2);
  std::string out;
  for (std::size_t at = 0; (at = rest.find('\\')) != std::string_view::npos;) {
    out += rest.substr(0, at);
    const char letter = rest[at + 1];
    rest.remove_prefix(at + 2);
    if (letter == 'u') {
      append_utf8(out, take_code_point(rest));
    } else {
      out += kEscapedCharacters[kEscapeLetters.find(letter)];
    }
  }
  return out += rest;
}

inline std::string quote(std::string_view text) {
  std::string out = "\"";
  out.reserve(text.size() + 2);
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const std::size_t known = kEscapedCharacters.find(c); known != std::string_view::npos) {
      out += {'\\', kEscapeLetters[known]};
    } else {
      constexpr std::string_view kHexDigits = "0123456789abcdef";
      out += {'\\', 'u', '0', '0', kHexDigits[c / 16], kHexDigits[c % 16]};
    }
  }
  return out += '"';
}

}  // namespace piso::sdk::detail
