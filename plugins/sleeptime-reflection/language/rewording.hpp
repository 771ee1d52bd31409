// Changes to a sentence that make a line of memory of it and keep its meaning. English and Chinese.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sleeptime {

/// Without the "also", "btw" and the like at its start.
std::string_view without_openers(std::string_view sentence);
/// Also without a "from now on" or "I want you to" at its start, which every line of memory implies.
std::string_view without_framing(std::string_view sentence);
/// The halves of a sentence that joins two rules with "and", so that each can be replaced alone. Otherwise the
/// sentence.
std::vector<std::string> separate_rules(std::string_view sentence);
/// "Add a flag, and we use pnpm here, redo it" without its first and last part.
std::string without_orders(std::string_view sentence);
/// With the local date of `said_ms` in the place of "today".
std::string with_date(std::string_view line, std::int64_t said_ms);

}  // namespace sleeptime
