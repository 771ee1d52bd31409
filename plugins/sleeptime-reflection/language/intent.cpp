#include "language/intent.hpp"

#include "language/duration.hpp"
#include "language/rewording.hpp"
#include "language/terms.hpp"
#include "support/text.hpp"

namespace sleeptime {
namespace {

bool ends_with_question_mark(std::string_view sentence) { return sentence.ends_with('?') || sentence.ends_with("？"); }

/// People who type fast leave the question mark out.
bool is_worded_as_question(std::string_view sentence) {
  sentence = without_openers(sentence);
  // "What I want is ..." and "how we work is ..." ask nothing.
  const bool asks_in_english =
      leading_phrase(sentence, {"why", "what", "whats", "how", "where", "who", "is", "are", "does", "did", "should i",
                                "can i", "do i"}) > 0 &&
      leading_phrase(sentence, {"what i", "what we", "how i", "how we", "where possible"}) == 0 &&
      !contains(sentence, ",");
  return (asks_in_english && !sounds_lasting(sentence)) || sentence.ends_with("吗") ||
         (has_phrase(sentence, {"是不是", "有啥", "为啥", "为什么", "怎么办", "怎么回事"}) &&
          !contains(sentence, "，"));
}

}  // namespace

std::optional<std::string> what_to_remember(std::string_view sentence) {
  sentence = without_openers(sentence);
  const std::size_t length =
      leading_phrase(sentence, {"remember that", "remember this:", "remember:", "请记住：", "请记住，", "请记住",
                                "你记住", "记住：", "记住:", "记住，", "记住", "记一下：", "记一下，"});
  const std::string_view rest = trim(sentence.substr(length));
  // "Remember that bug?" asks, and "remember that for later" only points.
  const bool is_statement = length > 0 && !ends_with_question_mark(sentence) && !stems_of(rest).empty() &&
                            leading_phrase(rest, {"for later", "for next time", "for the future", "了"}) == 0;
  return is_statement ? std::optional(std::string(rest)) : std::nullopt;
}

bool mentions_remembering(std::string_view sentence) {
  return has_phrase(sentence, {"remember", "memorize", "memorise", "memory", "in mind", "make a note", "note this",
                               "note that", "keep this", "don't forget", "记住", "记下", "记一下", "记忆"});
}

bool takes_back(std::string_view sentence) {
  const bool names_a_rule = has_phrase(sentence, {"rule", "preference", "memory", "note", "what i said", "规则", "规矩",
                                                  "规定", "约定", "记忆", "那条"});
  return (has_phrase(sentence, {"forget", "忘掉", "忘了", "忘记"}) &&
          !has_phrase(sentence, {"don't forget", "dont forget", "not forget", "never forget", "i forget",
                                 "always forget", "别忘", "不要忘", "我忘", "你忘了", "又忘"})) ||
         (names_a_rule && has_phrase(sentence, {"drop", "scrap", "remove", "delete", "never mind", "no longer",
                                                "anymore", "取消", "作废", "删", "去掉", "不用了", "不算"}));
}

bool is_acknowledgement(std::string_view sentence) {
  const Stems known = stems_of(
      "thanks thank thx ty lgtm perfect better cool nice great good fine awesome looks works worked sounds done got "
      "likewise makes sense much lol phew hmm huh sure right 好 谢 行 可以 对 没问题 明白 收到 不错 辛苦");
  const Stems stems = stems_of(sentence);
  return !stems.empty() && count_shared(stems, known) == stems.size();
}

bool corrects_something(std::string_view sentence) {
  return takes_back(sentence) || leading_phrase(sentence, {"no,", "nope", "scratch that", "make that"}) > 0 ||
         has_phrase(sentence, {"instead", "actually", "anymore",  "no longer", "wait",  "sorry",    "rather",  "i mean",
                               "i meant", "switch",   "switched", "switching", "moved", "migrated", "changed", "stop",
                               "改",      "换",       "不再",     "不对",      "算了",  "迁"});
}

bool announces_a_change(std::string_view sentence) {
  return corrects_something(sentence) || reaches_into_the_future(sentence) ||
         has_phrase(sentence, {"now", "nowadays", "these days", "since", "moving", "replaced", "现在"});
}

bool is_question(std::string_view sentence) {
  return (ends_with_question_mark(sentence) || is_worded_as_question(sentence)) &&
         !(sounds_lasting(sentence) &&
           has_phrase(sentence, {"can you", "could you", "would you", "can we", "could we", "please", "ok", "okay",
                                 "能不能", "可以", "好吗", "行吗"}));
}

bool clearly_refers_back(std::string_view sentence) {
  return has_phrase(sentence, {"do that", "do this", "do it", "do so", "like that", "like this", "that way", "this way",
                               "the same", "them", "those", "that one", "这样", "那样", "这么", "这种", "那种", "它"});
}

bool refers_back(std::string_view sentence) {
  return clearly_refers_back(sentence) ||
         (sounds_lasting(sentence) && has_phrase(sentence, {"it", "that", "这个", "那个"}));
}

}  // namespace sleeptime
