#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

namespace piso::terminal {

/// How well `candidate` matches, higher being better, if it has the letters of each word of `query` in their order.
/// The case of ASCII letters is ignored.
std::optional<int> match_score(std::string_view query, std::string_view candidate);
/// The same, less a little for the length of the candidate.
std::optional<int> fuzzy_score(std::string_view query, std::string_view candidate);

/// The indexes of the candidates that match, best first; equals keep their order.
template <typename Candidates, typename TextOf>
std::vector<std::size_t> fuzzy_filter(std::string_view query, const Candidates& candidates, TextOf text_of) {
  std::vector<std::pair<int, std::size_t>> ranked;
  for (std::size_t index = 0; index < candidates.size(); ++index) {
    if (const auto score = fuzzy_score(query, text_of(candidates[index]))) ranked.emplace_back(-*score, index);
  }
  std::ranges::sort(ranked);
  std::vector<std::size_t> indexes;
  indexes.reserve(ranked.size());
  for (const auto& [rank, index] : ranked) indexes.push_back(index);
  return indexes;
}

}  // namespace piso::terminal
