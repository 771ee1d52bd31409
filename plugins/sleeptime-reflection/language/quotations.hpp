// The parts of a prompt that are somebody else's words, told by their form alone. The terminal records a paste, but
// other programs and earlier releases do not. In doubt a part counts as quoted, since the user can say a rule again,
// while an order that was smuggled in stays unnoticed.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace sleeptime {

/// Bytes of a text, from `start` up to `end`.
struct Range {
  std::size_t start = 0;
  std::size_t end = 0;
};

/// Code blocks, tagged blocks, quoted lines, logs, mail, documents, and what the prompt introduces or reports.
/// `knows_pastes` says that the terminal has marked this prompt's pastes, so their extent need not be guessed.
std::vector<Range> find_quotations(std::string_view prompt, bool knows_pastes);

}  // namespace sleeptime
