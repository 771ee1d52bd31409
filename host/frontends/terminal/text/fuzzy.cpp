#include "frontends/terminal/text/fuzzy.hpp"

namespace piso::terminal {
namespace {

bool same_letter(char a, char b) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return lower(a) == lower(b);
}

int bonus_for_place(std::string_view text, std::size_t at) {
  if (at == 0 || text[at - 1] == '/') return 40;
  return std::string_view(" _-.:").find(text[at - 1]) != std::string_view::npos ? 20 : 0;
}

/// For a word whose letters stand together. A match in the last part of a path counts for more.
std::optional<int> score_together(std::string_view word, std::string_view text) {
  const auto found = std::find_end(text.begin(), text.end(), word.begin(), word.end(), same_letter);
  if (found == text.end()) return std::nullopt;
  const auto at = static_cast<std::size_t>(found - text.begin());
  const bool starts_text = std::equal(word.begin(), word.end(), text.begin(), same_letter);
  const bool in_last_part = text.find('/', at + word.size()) >= text.size() - 1;
  return 1000 + bonus_for_place(text, starts_text ? 0 : at) + (in_last_part ? 60 : 0);
}

std::optional<int> score_word(std::string_view word, std::string_view text) {
  int score = 0;
  std::size_t at = 0;
  for (const char letter : word) {
    const std::size_t from = at;
    while (at < text.size() && !same_letter(letter, text[at])) ++at;
    if (at == text.size()) return std::nullopt;
    score += bonus_for_place(text, at) / 4 + (at == from ? 8 : 0);
    ++at;
  }
  return score_together(word, text).value_or(std::min(score, 500));
}

}  // namespace

std::optional<int> match_score(std::string_view query, std::string_view candidate) {
  int total = 0;
  while (!query.empty()) {
    const std::string_view word = query.substr(0, query.find(' '));
    query.remove_prefix(std::min(word.size() + 1, query.size()));
    if (word.empty()) continue;
    const auto score = score_word(word, candidate);
    if (!score) return std::nullopt;
    total += *score;
  }
  return total;
}

std::optional<int> fuzzy_score(std::string_view query, std::string_view candidate) {
  const std::optional<int> score = match_score(query, candidate);
  if (!score || query.find_first_not_of(' ') == std::string_view::npos) return score;
  return *score - static_cast<int>(std::min<std::size_t>(candidate.size(), 50));
}

}  // namespace piso::terminal
