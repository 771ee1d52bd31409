// The SDK's text helpers under the host's namespace, and the few that only the host needs.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <piso/text.hpp>

namespace piso {

using sdk::contains;
using sdk::is_valid_utf8;
using sdk::join;
using sdk::kReplacementCharacter;
using sdk::kUtf8Bom;
using sdk::one_line;
using sdk::replace_all;
using sdk::sanitize_utf8;
using sdk::split;
using sdk::strip_controls;
using sdk::take_whole_characters;
using sdk::to_lower;
using sdk::trim;
using sdk::utf8_head;
using sdk::utf8_sequence_length;
using sdk::utf8_tail;
using sdk::with_line_feeds;
using sdk::without_bom;

inline constexpr std::size_t kMaxIdentifierLength = 64;
bool is_identifier_character(char c);
/// Letters, digits, `_` and `-`, up to 64 of them: what every provider accepts as a name or an id.
bool is_plain_identifier(std::string_view text);

std::string base64_encode(std::string_view bytes);

}  // namespace piso
