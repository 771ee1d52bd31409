// Regular expressions over bytes, on PCRE2, which is loaded at the first use.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

namespace sleeptime {

/// Any number of threads may use one at once.
class Pattern {
 public:
  /// From the byte `start` up to `end`.
  struct Range {
    std::size_t start = 0;
    std::size_t end = 0;
  };

  /// Blanks and line breaks in `expression` mean nothing outside a class, and `#` begins a comment.
  /// Throws if it is malformed.
  explicit Pattern(std::string_view expression);

  /// The first match that begins within `starts`: its group 1 if the pattern has groups, or else all of it.
  /// Throws if the search exceeds PCRE2's limits.
  std::optional<Range> find(std::string_view text, Range starts) const;
  bool is_in(std::string_view text) const { return find(text, {0, text.size()}).has_value(); }

 private:
  struct Compiled;

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace sleeptime
