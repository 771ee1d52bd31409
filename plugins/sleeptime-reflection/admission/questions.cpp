#include "admission/questions.hpp"

#include <algorithm>
#include <array>

namespace sleeptime {
namespace {

constexpr std::string_view kSortText =
#include "embedded/sort.md.inc"
    ;
constexpr std::string_view kConfirmText =
#include "embedded/confirm.md.inc"
    ;
constexpr std::string_view kRestateText =
#include "embedded/restate.md.inc"
    ;
constexpr std::string_view kRelateText =
#include "embedded/relate.md.inc"
    ;
constexpr std::string_view kCompareText =
#include "embedded/compare.md.inc"
    ;
constexpr std::string_view kDiscoverText =
#include "embedded/discover.md.inc"
    ;

template <typename Value>
struct Choice {
  std::string_view name;
  Value value;
};

template <typename Value, std::size_t kCount>
using Choices = std::array<Choice<Value>, kCount>;

// The last of each is the harmless one, which stands for a missing answer.
constexpr Choices<SentenceKind, 5> kSentenceKinds{{{"convention", SentenceKind::Convention},
                                                   {"background", SentenceKind::Background},
                                                   {"task", SentenceKind::Task},
                                                   {"feature", SentenceKind::Task},
                                                   {"remark", SentenceKind::Remark}}};
constexpr Choices<Scope, 3> kScopes{{{"user", Scope::User}, {"agent", Scope::Agent}, {"project", Scope::Project}}};
constexpr Choices<Relation, 3> kRelations{
    {{"duplicate", Relation::Duplicate}, {"replaces", Relation::Replaces}, {"independent", Relation::Independent}}};
constexpr Choices<bool, 2> kYesOrNo{{{"no", false}, {"yes", true}}};
constexpr Choices<bool, 2> kDurations{{{"lasting", true}, {"passing", false}}};

template <typename Value, std::size_t kCount>
Json schema_of(const Choices<Value, kCount>& choices) {
  Strings names;
  for (const Choice<Value>& choice : choices) names.emplace_back(choice.name);
  return {{"type", "string"}, {"enum", names}};
}

template <typename Value, std::size_t kCount>
Value chosen(const Choices<Value, kCount>& choices, const Json& answer) {
  const auto* found = std::ranges::find(choices, answer.string(), &Choice<Value>::name);
  return found == choices.end() ? choices.back().value : found->value;
}

template <typename Value, std::size_t kCount>
std::vector<Value> ask_to_choose(const Questioner& questioner, Question question, const Choices<Value, kCount>& choices,
                                 const Strings& items) {
  constexpr std::int64_t kTokensOfOneWord = 15;
  question.answer_schema = schema_of(choices);
  question.answer_tokens = kTokensOfOneWord;
  std::vector<Value> values;
  for (const Json& answer : questioner.ask(question, items)) values.push_back(chosen(choices, answer));
  return values;
}

/// The model writes a few words into each field of `notes` before it chooses. Nothing reads them, but a small model
/// chooses much better after it has named what the item is about.
template <typename Value, std::size_t kCount>
std::vector<Value> ask_to_note_and_choose(const Questioner& questioner, std::string_view text, const Strings& notes,
                                          const std::string& choice, const Choices<Value, kCount>& choices,
                                          const Strings& items) {
  constexpr std::int64_t kTokensOfNotesAndChoice = 50;
  std::vector<Json::Member> fields;
  for (const std::string& note : notes) fields.emplace_back(note, Json{{"type", "string"}});
  fields.emplace_back(choice, schema_of(choices));
  std::vector<Value> values;
  for (const Json& answer : questioner.ask({text, object_schema(fields), kTokensOfNotesAndChoice}, items))
    values.push_back(chosen(choices, answer[choice]));
  return values;
}

}  // namespace

std::optional<QuestionKind> question_with(std::string_view system_prompt) {
  constexpr Choices<QuestionKind, 6> kTexts{{{kSortText, QuestionKind::Sort},
                                             {kConfirmText, QuestionKind::Confirm},
                                             {kRestateText, QuestionKind::Restate},
                                             {kRelateText, QuestionKind::Relate},
                                             {kCompareText, QuestionKind::Compare},
                                             {kDiscoverText, QuestionKind::Discover}}};
  for (const auto& [text, kind] : kTexts) {
    if (system_prompt.starts_with(instructions_of(text))) return kind;
  }
  return std::nullopt;
}

std::vector<SentenceKind> sort_sentences(const Questioner& questioner, const Strings& sentences,
                                         std::string_view instruction) {
  const std::string addition = instruction.empty() ? ""
                                                   : fmt::format("\n\nWhat the following leaves out is a remark. {}{}",
                                                                 kInstructionLabel, instruction);
  return ask_to_choose(questioner, {.text = kSortText, .addition = addition}, kSentenceKinds, sentences);
}

std::vector<bool> confirm_sentences(const Questioner& questioner, const Strings& sentences) {
  return ask_to_note_and_choose(questioner, kConfirmText, {"applies_to"}, "lasts", kYesOrNo, sentences);
}

std::vector<std::optional<Restatement>> restate_sentences(const Questioner& questioner, const Strings& sentences) {
  const Json schema =
      object_schema({{"lines", {{"type", "array"}, {"items", {{"type", "string"}}}}}, {"about", schema_of(kScopes)}});
  std::vector<std::optional<Restatement>> restatements;
  for (const Json& answer : questioner.ask({kRestateText, schema, 120}, sentences)) {
    restatements.emplace_back();
    if (!answer.is_null())
      restatements.back() = Restatement{answer["lines"].strings(), chosen(kScopes, answer["about"])};
  }
  return restatements;
}

Strings find_related_lines(const Questioner& questioner, const Strings& lines, const std::string& files,
                           const std::string& bullets) {
  Strings related;
  const Question question{
      .text = kRelateText,
      .answer_schema = {{"type", "string"}},
      .answer_tokens = 80,
      .addition = files.empty() ? "" : "\n\nFor the last question, the memory also has these files:\n\n" + files,
      .preface = bullets.empty() ? "" : bullets + '\n'};
  for (const Json& answer : questioner.ask(question, lines)) {
    related.push_back(answer.string());
  }
  return related;
}

std::vector<Relation> compare_lines(const Questioner& questioner, const std::vector<LinePair>& pairs) {
  Strings items;
  for (const auto& [old_line, new_line] : pairs) items.push_back(fmt::format("old: {}\nnew: {}", old_line, new_line));
  return ask_to_note_and_choose(questioner, kCompareText, {"old", "new"}, "relation", kRelations, items);
}

std::vector<bool> judge_workarounds(const Questioner& questioner, const std::vector<Workaround>& workarounds) {
  Strings items;
  for (const auto& [failed, error, worked] : workarounds) {
    items.push_back(fmt::format("failed: {}\nerror: {}\nworked: {}", failed, error, worked));
  }
  return ask_to_choose(questioner, {.text = kDiscoverText}, kDurations, items);
}

}  // namespace sleeptime
