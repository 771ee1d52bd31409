#include "admission/sorting.hpp"

#include <optional>

#include "language/cues.hpp"

namespace sleeptime {
namespace {

std::optional<SentenceKind> kind_by_wording(std::string_view sentence) {
  if (names_one_piece_of_work(sentence)) return SentenceKind::Task;
  if (is_worded_as_remark(sentence)) return SentenceKind::Remark;
  return std::nullopt;
}

}  // namespace

std::vector<SentenceKind> sort_statements(const Questioner& questioner, const std::vector<Statement>& statements,
                                          std::string_view instruction) {
  std::vector<SentenceKind> kinds;
  std::vector<std::size_t> asked;
  Strings texts;
  for (const Statement& statement : statements) {
    const std::optional<SentenceKind> kind =
        questioner.has_large_model() ? std::nullopt : kind_by_wording(statement.text);
    if (!kind) {
      asked.push_back(kinds.size());
      texts.push_back(statement.with_context());
    }
    kinds.push_back(kind.value_or(SentenceKind::Remark));
  }
  const std::vector<SentenceKind> answers = sort_sentences(questioner, texts, instruction);
  for (std::size_t at = 0; at < asked.size(); ++at) kinds[asked[at]] = answers[at];
  return kinds;
}

}  // namespace sleeptime
