#include "language/rewording.hpp"

#include <algorithm>

#include "language/duration.hpp"
#include "language/grounding.hpp"
#include "language/terms.hpp"
#include "language/topics.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

/// Whether it is the opening of a rule, such as "before every commit", which means nothing without the order after it.
bool only_says_when(std::string_view part) {
  part = without_framing(part);
  const bool opens_a_case = leading_phrase(part, {"for", "when", "whenever", "before", "after", "if", "in", "on",
                                                  "every time", "each time", "每次", "如果"}) > 0;
  return opens_a_case && !contains(part, ",") && !contains(part, "，");
}

}  // namespace

std::string_view without_openers(std::string_view sentence) {
  const Phrases openers{"please", "pls",    "also", "and",    "oh",   "ok",   "okay",  "k",   "btw", "hey",
                        "so",     "now",    "just", "anyway", "ugh",  "nope", "no no", "no,", ",",   " ",
                        "请你",   "请帮我", "帮我", "另外",   "还有", "对了", "哎",    "嗯",  "，"};
  while (const std::size_t length = leading_phrase(sentence, openers)) sentence.remove_prefix(length);
  return sentence;
}

std::string_view without_framing(std::string_view sentence) {
  const Phrases frames{"from now on",   "going forward",   "moving forward",      "from here on",
                       "in future",     "in the future",   "additionally",        "i want you to",
                       "i need you to", "i'd like you to", "i would like you to", "make sure to",
                       "make sure you", "从现在起",        "从现在开始",          "今后"};
  std::string_view rest = without_openers(sentence);
  while (const std::size_t length = leading_phrase(rest, frames)) rest = without_openers(rest.substr(length));
  return stems_of(rest).empty() ? sentence : rest;
}

std::vector<std::string> separate_rules(std::string_view sentence) {
  constexpr std::string_view kJoint = " and ";
  constexpr std::size_t kLeastTermsOfRule = 4;
  const auto is_rule = [](std::string_view part) {
    return names_a_practice(part) && names_a_value(part) && stems_of(part).size() >= kLeastTermsOfRule;
  };
  // A denial, a condition or an opening such as "in Go files," may govern both halves.
  const bool is_bound =
      std::ranges::any_of(clauses_of(sentence), &Clause::is_negative) ||
      has_phrase(sentence, {"if", "when", "whenever", "before", "after", "unless", "for", "only", "then"});
  const std::size_t at = sentence.find(kJoint);
  if (at == sentence.npos || is_bound) return {std::string(sentence)};
  const std::string_view first = sentence.substr(0, sentence.find_last_not_of(',', at - 1) + 1);
  const std::string_view second = sentence.substr(at + kJoint.size());
  if (contains(first, ",") || !is_rule(first) || !is_rule(second)) return {std::string(sentence)};
  return {std::string(first), std::string(second)};
}

std::string without_orders(std::string_view sentence) {
  std::string_view rest = sentence;
  const auto can_go = [&](std::string_view part, std::string_view kept) {
    return !stems_of(part).empty() && names_one_piece_of_work(part) && rests_on(kept, sentence);
  };
  for (const std::string_view comma : {", ", "，"}) {
    for (std::size_t at = rest.rfind(comma); at != rest.npos; at = rest.rfind(comma)) {
      if (only_says_when(rest.substr(0, at)) || !can_go(rest.substr(at + comma.size()), rest.substr(0, at))) break;
      rest = rest.substr(0, at);
    }
    for (std::size_t at = rest.find(comma); at != rest.npos; at = rest.find(comma)) {
      if (!can_go(rest.substr(0, at), rest.substr(at + comma.size()))) break;
      rest = without_openers(rest.substr(at + comma.size()));
    }
  }
  return std::string(rest);
}

std::string with_date(std::string_view line, std::int64_t said_ms) {
  const std::string date = local_date(said_ms);
  std::string dated = replace_all(line, "今天", date + ' ');
  if (has_phrase(dated, {"today"}) && !has_phrase(dated, {"today's"})) {
    dated = replace_all(replace_all(dated, " today", " on " + date), "Today", "On " + date);
    if (dated.starts_with("today")) dated.replace(0, 5, "on " + date);
  }
  return dated;
}

}  // namespace sleeptime
