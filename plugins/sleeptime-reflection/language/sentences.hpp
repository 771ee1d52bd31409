#pragma once

#include <string_view>

#include "support/text.hpp"

namespace sleeptime {

/// Each on one line, without the dash or number of a list. A line break ends a sentence, and a full stop inside
/// backticks or a word does not.
Strings sentences_of(std::string_view text);

}  // namespace sleeptime
