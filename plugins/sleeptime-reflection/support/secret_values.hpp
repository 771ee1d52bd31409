// Whether a text that stands where a secret could is one, rather than code, prose or a placeholder.
// The less the place itself says, the stricter the test that it needs.
#pragma once

#include <string_view>

namespace sleeptime {

/// Anything but a placeholder, a reference to a variable or a file, or a term such as `argon2id`.
bool is_literal(std::string_view value);
/// A literal that is no expression of a program either.
bool is_literal_word(std::string_view value);
/// Such a word that has digits or symbols, and so cannot be part of a sentence.
bool is_password(std::string_view value);
/// Such a word that is long and was made by a machine.
bool is_key(std::string_view value);

/// Whether `value` is more than words and short numbers, such as a branch's name or a variable's.
bool looks_random(std::string_view value);

}  // namespace sleeptime
