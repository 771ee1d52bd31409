#include "language/cues.hpp"

#include <cctype>

#include "language/terms.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

std::string_view without_openers(std::string_view sentence) {
  const Phrases openers{"please", "pls", "also", "and", "oh", "ok",   "okay", "btw",  "hey",  "so", "now",
                        "just",   ",",   " ",    "请",  "你", "帮我", "另外", "还有", "对了", "，"};
  while (const std::size_t length = leading_phrase(sentence, openers)) sentence.remove_prefix(length);
  return sentence;
}

bool ends_with_question_mark(std::string_view sentence) { return sentence.ends_with('?') || sentence.ends_with("？"); }

bool names_a_line_number(std::string_view sentence) {
  const Strings words = words_of(to_lower(sentence));
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    if (words[index] == "line" && std::isdigit(static_cast<unsigned char>(words[index + 1][0])) != 0) return true;
  }
  return false;
}

bool reaches_into_the_future(std::string_view sentence) {
  return has_phrase(sentence, {"from now on", "going forward", "in future", "in the future", "from here on",
                               "next time", "以后", "今后", "从现在", "下次"});
}

}  // namespace

std::optional<std::string> what_to_remember(std::string_view sentence) {
  sentence = without_openers(sentence);
  const std::size_t length = leading_phrase(sentence, {"remember that", "remember this:", "remember:", "记住：",
                                                       "记住:", "记住，", "记住", "记一下：", "记一下，"});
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

bool sounds_lasting(std::string_view sentence) {
  return reaches_into_the_future(sentence) ||
         has_phrase(sentence, {"always", "never", "every time", "whenever", "prefer", "remember", "总是", "永远",
                               "一律", "每次", "从不", "喜欢", "偏好", "记住"});
}

bool is_for_now(std::string_view sentence) {
  return !reaches_into_the_future(sentence) && !has_phrase(sentence, {"always", "never", "not just", "一律", "都"}) &&
         (names_a_line_number(sentence) ||
          has_phrase(sentence, {"for now", "this time", "this once", "for this one", "for this task", "for today",
                                "for the moment", "temporarily", "这次", "这回", "暂时", "本次"}));
}

bool is_question(std::string_view sentence) {
  return ends_with_question_mark(sentence) &&
         !(sounds_lasting(sentence) &&
           has_phrase(sentence, {"can you", "could you", "would you", "can we", "could we", "please", "ok", "okay",
                                 "能不能", "可以", "好吗", "行吗"}));
}

bool refers_back(std::string_view sentence) {
  return has_phrase(sentence,
                    {"do that", "do this", "do it", "do so", "like that", "like this", "that way", "this way",
                     "the same", "them", "those", "that one", "这样", "那样", "这么", "这种", "那种", "它"}) ||
         (sounds_lasting(sentence) && has_phrase(sentence, {"it", "that", "这个", "那个"}));
}

bool names_this_project(std::string_view sentence) {
  return has_phrase(sentence, {"here", "this project", "this repo", "this repository", "this codebase", "this app",
                               "这里", "这个项目", "本项目", "这个仓库", "项目里"});
}

bool names_all_projects(std::string_view sentence) {
  return has_phrase(sentence, {"all projects", "all my", "every project", "any project", "every repo", "all repos",
                               "所有项目", "任何项目", "每个项目"});
}

bool speaks_of_the_user(std::string_view sentence) {
  return has_phrase(sentence, {"i", "my", "me", "im"}) || (contains(sentence, "我") && !contains(sentence, "我们"));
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
