#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <piso/text.hpp>

namespace sleeptime {

using Strings = std::vector<std::string>;

using piso::sdk::contains;
using piso::sdk::count_characters;
using piso::sdk::join;
using piso::sdk::replace_all;
using piso::sdk::to_lower;
using piso::sdk::trim;

/// Splits a text into lines, without their line breaks.
Strings lines_of(std::string_view text);
/// Splits a text at blanks and line breaks.
Strings words_of(std::string_view text);

/// Such as "1 line" or "2 lines".
std::string counted(std::size_t count, std::string_view singular, std::string_view plural);

/// The start of `text`, with an ellipsis if that is not all.
std::string shorten(std::string_view text, std::size_t max_characters);
/// Like shorten(), but line breaks become blanks and other control characters are removed.
std::string one_line(std::string_view text, std::size_t max_characters);
/// The nearest place at or before `place` where a character starts.
std::size_t character_boundary(std::string_view text, std::size_t place);

/// A file as any editor saved it, as UTF-8 with LF. Where it cannot be decoded, the result is not is_text().
std::string decode_text(std::string_view bytes);
bool is_text(std::string_view text);

/// The lines of `after` that are not blank and that `before` lacks.
Strings new_lines(std::string_view before, std::string_view after);

/// 16 hex digits (FNV-1a), the same in every release.
std::string digest_of(std::string_view text);

}  // namespace sleeptime
