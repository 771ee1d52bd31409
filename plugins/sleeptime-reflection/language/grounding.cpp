#include "language/grounding.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "language/terms.hpp"
#include "support/text.hpp"

namespace sleeptime {
namespace {

using Terms = std::vector<Term>;

Terms terms_in(const std::vector<Clause>& clauses) {
  Terms terms;
  for (const Clause& clause : clauses) terms.insert(terms.end(), clause.terms.begin(), clause.terms.end());
  return terms;
}

bool is_same_term(const Term& one, const Term& other) {
  return one.stem == other.stem && one.is_denied == other.is_denied;
}

bool has_term(const Terms& terms, const Term& wanted) {
  return std::ranges::any_of(terms, [&](const Term& term) { return is_same_term(term, wanted); });
}

bool has_stem(const Terms& terms, const Term& wanted) {
  return std::ranges::count(terms, wanted.stem, &Term::stem) > 0;
}

std::size_t count_among(const Terms& terms, const Terms& others) {
  return static_cast<std::size_t>(std::ranges::count_if(terms, [&](const Term& it) { return has_term(others, it); }));
}

/// The fewest clauses that supply the terms, the one that supplies most first.
std::vector<Clause> clauses_drawn_on(Terms terms, const std::vector<Clause>& clauses) {
  std::vector<Clause> drawn_on;
  while (!clauses.empty()) {
    const Clause& best =
        *std::ranges::max_element(clauses, {}, [&](const Clause& it) { return count_among(terms, it.terms); });
    if (std::erase_if(terms, [&](const Term& term) { return has_term(best.terms, term); }) == 0) break;
    drawn_on.push_back(best);
  }
  return drawn_on;
}

bool has_exception(std::string_view text) {
  return has_phrase(text, {"only", "unless", "except", "if", "只", "仅", "除非", "除了", "如果"});
}

}  // namespace

std::optional<std::string> find_departure(std::string_view line, std::string_view source, std::string_view context) {
  const std::vector<Clause> line_clauses = clauses_of(line);
  const std::vector<Clause> source_clauses = clauses_of(source);
  const Terms line_terms = terms_in(line_clauses);
  const Terms source_terms = terms_in(source_clauses);
  const Terms context_terms = terms_in(clauses_of(context));
  if (line_terms.empty()) return "it names nothing";

  Strings foreign;
  for (const Term& term : line_terms) {
    if (has_stem(source_terms, term) && !has_term(source_terms, term)) {
      return fmt::format("it says the opposite about \"{}\"", term.word);
    }
    if (!has_stem(source_terms, term) && !has_stem(context_terms, term)) foreign.push_back(term.word);
  }
  if (!foreign.empty()) return fmt::format("it adds the words \"{}\"", shorten(join(foreign, " "), 100));

  const std::vector<Clause> drawn_on = clauses_drawn_on(line_terms, source_clauses);
  // A sentence such as "never do that" has nothing to draw on, but the line must still agree with it.
  const bool is_negative = drawn_on.empty() ? has_phrase(source, {"never", "don't", "not", "不", "别"})
                                            : std::ranges::any_of(drawn_on, &Clause::is_negative);
  if (drawn_on.empty() && !source_terms.empty()) return "it has none of the sentence's words";
  if (is_negative && std::ranges::none_of(line_terms, &Term::is_denied) &&
      std::ranges::none_of(line_clauses, &Clause::is_negative)) {
    return "it leaves out a denial";
  }
  if (has_exception(source) && !has_exception(line)) return "it leaves out a condition";
  const auto is_used_in_part = [&](const Clause& clause) {
    return 2 * count_among(clause.terms, line_terms) <= clause.terms.size();
  };
  if (drawn_on.size() > 1 && std::ranges::any_of(drawn_on, is_used_in_part))
    return "it joins words of different clauses";
  return std::nullopt;
}

bool contradicts(std::string_view one, std::string_view other) {
  const Terms others = terms_in(clauses_of(other));
  return std::ranges::any_of(terms_in(clauses_of(one)),
                             [&](const Term& term) { return has_stem(others, term) && !has_term(others, term); });
}

bool says_the_same(std::string_view one, std::string_view other) {
  const Terms terms = terms_in(clauses_of(one));
  return !terms.empty() && std::ranges::equal(terms, terms_in(clauses_of(other)), is_same_term);
}

}  // namespace sleeptime
