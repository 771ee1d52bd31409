#include "admission/sorting.hpp"

#include <optional>

#include "language/duration.hpp"
#include "language/intent.hpp"
#include "language/rewording.hpp"

namespace sleeptime {
namespace {

std::optional<SentenceKind> kind_by_wording(std::string_view sentence) {
  if (names_one_piece_of_work(sentence)) return SentenceKind::Task;
  if (is_worded_as_remark(sentence)) return SentenceKind::Remark;
  if (!hints_at_lasting(sentence)) return SentenceKind::Task;
  return std::nullopt;
}

bool goes_against_wording(SentenceKind answer, std::string_view sentence) {
  switch (answer) {
    case SentenceKind::Convention:
      return !says_whose_rule_it_is(sentence) && !reaches_into_the_future(sentence) &&
             !is_worded_as_coding_rule(sentence);
    case SentenceKind::Task: return says_whose_rule_it_is(sentence) || reaches_into_the_future(sentence);
    case SentenceKind::Remark: return reaches_into_the_future(sentence);
    case SentenceKind::Background: break;
  }
  return false;
}

/// A sentence on which the model is asked, and the place for the result.
struct OpenSentence {
  Statement statement;
  SentenceKind* kind;
};

Strings texts_of(const std::vector<OpenSentence>& sentences) {
  Strings texts;
  for (const OpenSentence& sentence : sentences) texts.push_back(sentence.statement.with_context());
  return texts;
}

void ask_again_where_in_doubt(const Questioner& questioner, std::vector<OpenSentence> sentences, bool has_instruction) {
  std::erase_if(sentences, [&](const OpenSentence& it) {
    // The second question knows nothing of the instruction, so it must not bring back what that leaves out.
    return !goes_against_wording(*it.kind, it.statement.text) || (has_instruction && *it.kind == SentenceKind::Remark);
  });
  const std::vector<bool> lasts = confirm_sentences(questioner, texts_of(sentences));
  for (std::size_t index = 0; index < sentences.size(); ++index)
    *sentences[index].kind = lasts[index] ? SentenceKind::Convention : SentenceKind::Task;
}

}  // namespace

std::vector<SentenceKind> sort_statements(const Questioner& questioner, const std::vector<Statement>& statements,
                                          std::string_view instruction) {
  const bool is_small = !questioner.has_large_model();
  std::vector<SentenceKind> kinds(statements.size());
  std::vector<OpenSentence> open;
  for (std::size_t index = 0; index < statements.size(); ++index) {
    Statement statement = statements[index];
    if (is_small && !refers_back(statement.text)) statement.text = without_orders(statement.text);
    if (const std::optional<SentenceKind> kind = is_small ? kind_by_wording(statement.text) : std::nullopt) {
      kinds[index] = *kind;
    } else {
      open.push_back({std::move(statement), &kinds[index]});
    }
  }

  const std::vector<SentenceKind> answers = sort_sentences(questioner, texts_of(open), instruction);
  for (std::size_t index = 0; index < open.size(); ++index) *open[index].kind = answers[index];
  if (is_small) ask_again_where_in_doubt(questioner, std::move(open), !instruction.empty());
  return kinds;
}

}  // namespace sleeptime
