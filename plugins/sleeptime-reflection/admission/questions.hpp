// The questions that a model is asked, whose texts are in questions/. Its answers are only proposals.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "admission/questioner.hpp"

namespace sleeptime {

enum class QuestionKind { Sort, Confirm, Restate, Relate, Compare, Discover };

/// Which question has this system prompt, if any. The mock answers by it.
std::optional<QuestionKind> question_with(std::string_view system_prompt);

/// In a prompt, the text of `piso reflect --instruction` follows this label.
inline constexpr std::string_view kInstructionLabel = "The user's instruction for this reflection: ";

enum class SentenceKind { Convention, Background, Task, Remark };
inline bool is_lasting(SentenceKind kind) {
  return kind == SentenceKind::Convention || kind == SentenceKind::Background;
}
std::vector<SentenceKind> sort_sentences(const Questioner& questioner, const Strings& sentences,
                                         std::string_view instruction);

/// Whether each sentence will still apply in an unrelated task. It is a second opinion beside `sort_sentences`.
std::vector<bool> confirm_sentences(const Questioner& questioner, const Strings& sentences);

/// Whom a line is about. That decides its file.
enum class Scope { User, Agent, Project };

struct Restatement {
  Strings lines;  ///< None, if the model finds on a closer look that nothing lasts.
  Scope scope = Scope::Project;
};
/// Returns one restatement for each sentence. It has no value where the model's answer was cut off.
std::vector<std::optional<Restatement>> restate_sentences(const Questioner& questioner, const Strings& sentences);

/// For each line, the model's copy of the line of `files` or `bullets` that is on its subject, or nothing.
Strings find_related_lines(const Questioner& questioner, const Strings& lines, const std::string& files,
                           const std::string& bullets);

enum class Relation { Duplicate, Replaces, Independent };

struct LinePair {
  std::string old_line;
  std::string new_line;
};
std::vector<Relation> compare_lines(const Questioner& questioner, const std::vector<LinePair>& pairs);

/// A command that failed, and a similar one that then worked.
struct Workaround {
  std::string failed;
  std::string error;
  std::string worked;
};
/// Whether each would be needed again in another task.
std::vector<bool> judge_workarounds(const Questioner& questioner, const std::vector<Workaround>& workarounds);

}  // namespace sleeptime
