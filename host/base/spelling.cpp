#include "base/spelling.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace piso {
namespace {

std::string bare_letters(std::string_view word) {
  std::string letters = to_lower(word);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return letters;
}

/// Whether `slips` insertions, deletions, replacements or swaps of neighbours turn one word into the other.
bool within_slips(std::string_view a, std::string_view b, std::size_t slips) {
  const auto same = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  a.remove_prefix(same);
  b.remove_prefix(same);
  if (a.empty() || b.empty()) return a.size() + b.size() <= slips;
  if (slips == 0) return false;
  const bool swapped = a.size() > 1 && b.size() > 1 && a[0] == b[1] && a[1] == b[0];
  return within_slips(a.substr(1), b, slips - 1) || within_slips(a, b.substr(1), slips - 1) ||
         within_slips(a.substr(1), b.substr(1), slips - 1) ||
         (swapped && within_slips(a.substr(2), b.substr(2), slips - 1));
}

}  // namespace

std::optional<std::string> nearest_spelling(std::string_view typed, const std::vector<std::string>& known) {
  const std::string letters = bare_letters(typed);
  const std::size_t tolerance = std::min<std::size_t>(letters.size() / 4, 2);
  for (std::size_t slips = 0; slips <= tolerance; ++slips) {
    for (const std::string& word : known) {
      if (within_slips(letters, bare_letters(word), slips)) return word;
    }
  }
  return std::nullopt;
}

}  // namespace piso
