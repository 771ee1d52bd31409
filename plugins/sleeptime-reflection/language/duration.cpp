#include "language/duration.hpp"

#include <algorithm>
#include <cctype>

#include "language/rewording.hpp"
#include "language/terms.hpp"
#include "language/topics.hpp"
#include "support/text.hpp"

namespace sleeptime {
namespace {

bool names_a_line_number(std::string_view sentence) {
  const Strings words = words_of(to_lower(sentence));
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    if (words[index] == "line" && std::isdigit(static_cast<unsigned char>(words[index + 1][0])) != 0) return true;
  }
  return false;
}

/// Whether it says in Chinese that something has moved. That ends in 了, just as the report of a finished step does.
bool reports_a_move(std::string_view sentence) {
  return sentence.ends_with("了") && has_phrase(sentence, {"迁", "换成", "改用", "升到"});
}

/// Whether it has any word that reaches beyond one case.
bool speaks_in_general(std::string_view sentence) {
  return states_a_habit(sentence) || names_this_project(sentence) || names_all_projects(sentence) ||
         has_phrase(sentence, {"all",  "each",   "every",    "any",    "everything", "everywhere", "we",   "we're",
                               "our",  "myself", "yourself", "before", "when",       "prefer",     "都",   "所有",
                               "全部", "每",     "我们",     "咱们",   "总是",       "习惯",       "喜欢", "之前"});
}

}  // namespace

bool reaches_into_the_future(std::string_view sentence) {
  // After a number or a finished action, 以后 means "after".
  const std::size_t at = sentence.find("以后");
  const std::string_view before = sentence.substr(0, at);
  const bool means_after = before.ends_with("完") || before.ends_with("了") ||
                           (!before.empty() && std::isalnum(static_cast<unsigned char>(before.back())) != 0);
  return (at != sentence.npos && !means_after) ||
         has_phrase(sentence, {"from now on", "going forward", "moving forward", "in future", "in the future",
                               "from here on", "next time", "今后", "往后", "从此", "从现在", "下次"});
}

bool sounds_lasting(std::string_view sentence) {
  return reaches_into_the_future(sentence) ||
         has_phrase(sentence, {"always", "never", "every time", "whenever", "prefer", "the rule", "a rule", "remember",
                               "总是", "永远", "一律", "每次", "从不", "喜欢", "偏好", "记住"});
}

bool is_for_now(std::string_view sentence) {
  return !reaches_into_the_future(sentence) && !has_phrase(sentence, {"always", "never", "not just", "一律", "都"}) &&
         (names_a_line_number(sentence) ||
          has_phrase(sentence,
                     {"for now", "this time", "this once", "for this one", "for this task", "for today",
                      "for the moment", "at the moment", "throwaway", "temporarily", "这次", "这回", "暂时", "本次"}));
}

bool states_a_habit(std::string_view sentence) {
  const Strings words = words_of(to_lower(without_openers(sentence)));
  const bool stops_a_doing =
      words.size() > 1 && (words[0] == "stop" || words[0] == "quit") && words[1].ends_with("ing");
  return stops_a_doing || reaches_into_the_future(sentence) ||
         has_phrase(sentence, {"always", "never", "every time", "whenever", "i prefer", "we use", "by default",
                               "only ever", "the rule", "a rule", "一律", "统一", "永远", "别再", "不要再"});
}

bool names_one_piece_of_work(std::string_view sentence) {
  if (speaks_in_general(sentence) || has_phrase(sentence, {"i", "im", "my", "我是", "我的"})) return false;
  if (reports_a_move(sentence)) return false;
  sentence = without_openers(sentence);
  const std::size_t verb = leading_phrase(
      sentence, {"add",      "fix",    "write",  "create", "make",  "run", "rename", "remove",  "delete",
                 "update",   "change", "move",   "open",   "check", "try", "bump",   "restart", "implement",
                 "refactor", "undo",   "revert", "take",   "find",  "do",  "swap",   "cover",   "rewrite"});
  const bool has_one_object =
      verb > 0 && leading_phrase(trim(sentence.substr(verb)), {"a", "an", "the", "this", "that", "it"}) > 0;
  return has_one_object || std::ranges::all_of(stems_of(sentence), is_number) ||
         leading_phrase(sentence, {"too", "still"}) > 0 ||
         has_phrase(sentence,
                    {"in that", "on that", "on it", "in it", "to it", "today", "tonight", "right now", "this for me",
                     "你把",    "给我",    "今天",  "刚才",  "一下",  "帮我",  "先把",    "写个",      "加个",
                     "开个",    "看下",    "下 ",   "下，",  "查下",  "这张",  "这段"}) ||
         sentence.ends_with("了") || sentence.ends_with("下") || (contains(sentence, "再") && sentence.ends_with("点"));
}

bool is_worded_as_remark(std::string_view sentence) {
  if (has_phrase(sentence, {"swore", "swears", "told me", "i heard", "人说", "听说", "据说"})) return true;
  if (leading_phrase(without_openers(sentence), {"suppose", "imagine", "what if", "假如", "假设"}) > 0) return true;
  const bool has_quotation = std::ranges::count(sentence, '"') > 1 || has_phrase(sentence, {" '", "`"});
  const bool names_something = has_quotation || std::ranges::any_of(stems_of(sentence), is_value);
  if (names_something || states_a_habit(sentence) || names_this_project(sentence) ||
      has_phrase(sentence, {"all", "each", "every"}))
    return false;
  return leading_phrase(without_openers(sentence),
                        {"that",    "this",     "it",       "they",      "there",          "you're",      "you've",
                         "you'll",  "i'll",     "we'll",    "let me",    "i think",        "i hope",      "i know",
                         "i guess", "i'm glad", "i'm sure", "hi",        "hello",          "good",        "great",
                         "thank",   "thanks",   "see you",  "feel free", "don't hesitate", "don't worry", "我觉得",
                         "我猜",    "你好",     "谢谢"}) > 0;
}

bool hints_at_lasting(std::string_view sentence) {
  if (reports_a_move(sentence) || names_a_practice(sentence) || names_a_value(sentence) ||
      speaks_of_replies(sentence) || reaches_into_the_future(sentence) || names_this_project(sentence) ||
      has_phrase(sentence, {"i", "im", "my", "me", "we", "our", "you", "your", "我"})) {
    return true;
  }
  // With no person and no practice in it, "admins are never blocked" describes the feature that is being built.
  if (has_phrase(sentence, {"is", "are", "should", "must", "for the", "keep the", "happens"})) return false;
  return speaks_in_general(sentence) || has_phrase(sentence, {"use", "avoid", "don't", "dont", "not", "别", "不要"}) ||
         leading_phrase(without_openers(sentence), {"no", "be", "keep", "用"}) > 0;
}

bool says_whose_rule_it_is(std::string_view sentence) {
  return names_this_project(sentence) || names_all_projects(sentence) ||
         has_phrase(sentence, {"we", "we're", "our", "team", "myself", "i prefer", "i like", "i use", "a rule",
                               "the rule", "我们", "咱们", "团队", "我喜欢", "我习惯"});
}

bool is_worded_as_coding_rule(std::string_view sentence) {
  return names_a_practice(sentence) &&
         (states_a_habit(sentence) || has_phrase(sentence, {"all", "each", "every", "your"}));
}

}  // namespace sleeptime
