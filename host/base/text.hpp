#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace piso {

inline constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";
inline constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";

std::string_view trim(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::string to_lower(std::string_view text);  ///< ASCII letters only.
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string_view without_bom(std::string_view text);
/// CRLF and a lone CR become LF.
std::string with_line_feeds(std::string_view text);

inline constexpr std::size_t kMaxIdentifierLength = 64;
bool is_identifier_character(char c);
/// Letters, digits, `_` and `-`, up to 64 of them: what every provider accepts as a name or an id.
bool is_plain_identifier(std::string_view text);

/// The views point into `text`. Empty parts are kept, so n separators give n + 1 parts.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// The length of the character that `text` starts with, or 0 if that is not whole, valid UTF-8.
std::size_t utf8_sequence_length(std::string_view text);
bool is_valid_utf8(std::string_view text);
/// Each invalid byte becomes U+FFFD.
std::string sanitize_utf8(std::string_view text);
/// At most `max_bytes` from the start or the end, never half a character.
std::string_view utf8_head(std::string_view text, std::size_t max_bytes);
std::string_view utf8_tail(std::string_view text, std::size_t max_bytes);

/// Valid UTF-8 that cannot drive a terminal: escape sequences and all control characters but \n and \t are removed.
std::string strip_controls(std::string_view text);
/// `text` as one clean line of at most about `max_bytes`, for a message or a label.
std::string one_line(std::string_view text, std::size_t max_bytes);

std::string base64_encode(std::string_view bytes);

}  // namespace piso
