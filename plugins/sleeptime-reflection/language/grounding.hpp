#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sleeptime {

/// Says how `line` departs from `source`, in words for a user or a model. No value means that it rests on the source:
/// it has no term of its own, denies what the source denies, keeps the source's exception, and does not pair a word
/// of one clause with a word of another. `context` may supply terms too, such as what an "it" stands for.
std::optional<std::string> find_departure(std::string_view line, std::string_view source,
                                          std::string_view context = {});

inline bool rests_on(std::string_view line, std::string_view source, std::string_view context = {}) {
  return !find_departure(line, source, context);
}

/// Whether one line denies a term that the other has without denying it.
bool contradicts(std::string_view one, std::string_view other);
/// Whether two lines have the same terms, denied alike, and in the same order.
bool says_the_same(std::string_view one, std::string_view other);

}  // namespace sleeptime
