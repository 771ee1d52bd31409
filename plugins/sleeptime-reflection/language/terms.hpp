// What code can tell of a text's meaning with no model: which words carry it, and which of them are denied. It knows
// English and Chinese. In other languages every word counts as a term, which only makes the checks stricter.
#pragma once

#include <initializer_list>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace sleeptime {

/// A word that carries meaning: a name, a command, a path, a number, the stem of a plain word, or a Chinese character.
struct Term {
  std::string stem;
  std::string word;        ///< As it was written.
  bool is_denied = false;  ///< As "npm" is in "never use npm" and in "pnpm instead of npm".
};

/// A stretch between commas or conjunctions.
struct Clause {
  std::vector<Term> terms;
  bool is_negative = false;  ///< It forbids or denies. One that only prefers this to that is not negative.
};

/// Those that have terms.
std::vector<Clause> clauses_of(std::string_view text);

using Stems = std::set<std::string>;

Stems stems_of(std::string_view text);
/// Whether it is a number, a flag, a path or the like, rather than a plain word.
bool is_value(std::string_view stem);
std::size_t count_shared(const Stems& one, const Stems& other);
/// The share of the smaller set that the other has too, from 0 to 1.
double overlap(const Stems& one, const Stems& other);

using Phrases = std::initializer_list<std::string_view>;

// The phrases are in lower case. An English one matches whole words only, in any case.
bool has_phrase(std::string_view text, Phrases phrases);
/// The length of the first phrase with which the text starts, or 0.
std::size_t leading_phrase(std::string_view text, Phrases phrases);

}  // namespace sleeptime
