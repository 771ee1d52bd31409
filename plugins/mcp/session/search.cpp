#include "mcp/session/search.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "mcp/support/context.hpp"

namespace mcp {
namespace {

using Words = std::vector<std::string>;

/// `listOpenIssues` and `list_open_issue` have the same words. In a script without spaces, each character is one.
Words words_of(std::string_view text) {
  Words words;
  std::string word;
  const auto end_word = [&] {
    if (word.size() > 4 && word.ends_with("ies")) word.replace(word.size() - 3, 3, "y");
    if (word.size() > 3 && word.ends_with('s') && !word.ends_with("ss")) word.pop_back();
    if (!word.empty()) words.push_back(sdk::to_lower(std::exchange(word, {})));
  };
  for (std::size_t length = 0; !text.empty(); text.remove_prefix(length)) {
    length = std::max<std::size_t>(sdk::utf8_sequence_length(text), 1);
    const auto first = static_cast<unsigned char>(text.front());
    const bool is_letter = length > 1 || std::isalnum(first) != 0;
    const bool starts_camel_word =
        std::isupper(first) != 0 && !word.empty() && word.back() >= 'a' && word.back() <= 'z';
    if (!is_letter || starts_camel_word || length > 2) end_word();
    if (is_letter) word += text.substr(0, length);
    if (length > 2) end_word();
  }
  end_word();
  return words;
}

}  // namespace

std::vector<std::size_t> rank_texts(const std::vector<std::string>& texts, std::string_view query) {
  constexpr double kSaturation = 1.2;
  constexpr double kLengthWeight = 0.75;
  const auto total = static_cast<double>(texts.size());
  std::vector<Words> documents;
  double mean_length = 0;
  for (const std::string& text : texts) {
    documents.push_back(words_of(text));
    mean_length += static_cast<double>(documents.back().size()) / total;
  }

  std::vector<double> scores(texts.size());
  const Words asked = words_of(query);
  for (const std::string& word : std::set(asked.begin(), asked.end())) {
    std::vector<double> counts;
    for (const Words& document : documents) counts.push_back(static_cast<double>(std::ranges::count(document, word)));
    const double with_word = total - static_cast<double>(std::ranges::count(counts, 0.0));
    const double rarity = std::log(1 + (total - with_word + 0.5) / (with_word + 0.5));
    for (std::size_t at = 0; at < texts.size(); ++at) {
      const double length = 1 - kLengthWeight + kLengthWeight * static_cast<double>(documents[at].size()) / mean_length;
      scores[at] += rarity * counts[at] * (kSaturation + 1) / (counts[at] + kSaturation * length);
    }
  }

  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < texts.size(); ++at) {
    if (scores[at] > 0) places.push_back(at);
  }
  std::ranges::stable_sort(places, std::greater(), [&](std::size_t at) { return scores[at]; });
  return places;
}

}  // namespace mcp
