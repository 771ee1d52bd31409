#include "admission/sorting.hpp"

#include <optional>

#include "language/cues.hpp"

namespace sleeptime {
namespace {

std::optional<SentenceKind> kind_by_wording(std::string_view sentence) {
  if (names_one_piece_of_work(sentence)) return SentenceKind::Task;
  if (is_worded_as_remark(sentence)) return SentenceKind::Remark;
  if (!hints_at_lasting(sentence)) return SentenceKind::Task;
  return std::nullopt;
}

}  // namespace

std::vector<SentenceKind> sort_statements(const Questioner& questioner, const std::vector<Statement>& statements,
                                          std::string_view instruction) {
  const bool is_small = !questioner.has_large_model();
  std::vector<SentenceKind> kinds;
  std::vector<std::size_t> asked;
  Strings texts;
  for (Statement statement : statements) {
    if (is_small && !refers_back(statement.text)) statement.text = without_orders(statement.text);
    const std::optional<SentenceKind> kind = is_small ? kind_by_wording(statement.text) : std::nullopt;
    if (!kind) {
      asked.push_back(kinds.size());
      texts.push_back(statement.with_context());
    }
    kinds.push_back(kind.value_or(SentenceKind::Remark));
  }

  const std::vector<SentenceKind> answers = sort_sentences(questioner, texts, instruction);
  for (std::size_t at = 0; at < asked.size(); ++at) {
    // An order that holds from now on is a rule.
    const bool is_rule =
        is_small && answers[at] == SentenceKind::Task && reaches_into_the_future(statements[asked[at]].text);
    kinds[asked[at]] = is_rule ? SentenceKind::Convention : answers[at];
  }
  return kinds;
}

}  // namespace sleeptime
