// How text fills a terminal's cells. The unit is the grapheme cluster: summed code points are wrong for emoji.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace piso::terminal {

inline constexpr int kTabWidth = 4;

struct Cluster {
  std::size_t bytes = 0;
  int width = 0;
};

/// At least one byte, unless `text` is empty.
Cluster first_cluster(std::string_view text);
/// The length of the cluster that `text` ends with.
std::size_t last_cluster_bytes(std::string_view text);
int display_width(std::string_view text);

/// The length of the longest start of `text` that takes at most `width` cells.
std::size_t bytes_that_fit(std::string_view text, int width);

enum class Breaks { Anywhere, BetweenWords };

/// The length of the first row of `text`: at least one cluster. Between words, one space may hang over the edge.
std::size_t row_bytes(std::string_view text, int width, Breaks breaks);

/// The form in which texts are equal if only their case differs, in any script.
std::string fold_case(std::string_view text);

/// U+FFFD for a number that is no character.
std::string encode_utf8(char32_t code_point);

}  // namespace piso::terminal
