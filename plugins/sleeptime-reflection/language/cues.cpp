#include "language/cues.hpp"

#include <algorithm>
#include <cctype>

#include "language/grounding.hpp"
#include "language/terms.hpp"
#include "support/text.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

bool ends_with_question_mark(std::string_view sentence) { return sentence.ends_with('?') || sentence.ends_with("？"); }

bool is_number(const std::string& stem) { return stem.find_first_not_of("0123456789.") == stem.npos; }

bool names_a_line_number(std::string_view sentence) {
  const Strings words = words_of(to_lower(sentence));
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    if (words[index] == "line" && std::isdigit(static_cast<unsigned char>(words[index + 1][0])) != 0) return true;
  }
  return false;
}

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

/// Whether it speaks of how software is made.
bool names_a_practice(std::string_view sentence) {
  const Stems practices = stems_of(
      "camelcase secret commit branch merge pr review test lint format style indent tabs quotes comment docstring "
      "annotation import name convention standard version deploy staging production server team editor code function "
      "method class migration dependency");
  return count_shared(stems_of(sentence), practices) > 0 ||
         has_phrase(sentence, {"注释", "提交", "分支", "测试", "单测", "命名", "缩进", "部署", "版本", "代码", "项目"});
}

/// Whether it has a name such as a path, a host, a version or a quoted word.
bool names_a_value(std::string_view sentence) {
  // A number counts only as it stands in "is on java 21".
  const bool counts_numbers = has_phrase(sentence, {"is on", "are on", "runs on"});
  const auto is_name = [&](const std::string& stem) { return is_number(stem) ? counts_numbers : is_value(stem); };
  return std::ranges::any_of(stems_of(sentence), is_name) || has_phrase(sentence, {" '", "`"});
}

/// Whether it says in Chinese that something has moved. That ends in 了, just as the report of a finished step does.
bool reports_a_move(std::string_view sentence) {
  return sentence.ends_with("了") && has_phrase(sentence, {"迁", "换成", "改用", "升到"});
}

/// Whether it is the opening of a rule, such as "before every commit", which means nothing without the order after it.
bool only_says_when(std::string_view part) {
  part = without_framing(part);
  const bool opens_a_case = leading_phrase(part, {"for", "when", "whenever", "before", "after", "if", "in", "on",
                                                  "every time", "each time", "每次", "如果"}) > 0;
  return opens_a_case && !contains(part, ",") && !contains(part, "，");
}

/// Whether it has any word that reaches beyond one case.
bool speaks_in_general(std::string_view sentence) {
  return states_a_habit(sentence) || names_this_project(sentence) || names_all_projects(sentence) ||
         has_phrase(sentence, {"all",  "each",   "every",    "any",    "everything", "everywhere", "we",   "we're",
                               "our",  "myself", "yourself", "before", "when",       "prefer",     "都",   "所有",
                               "全部", "每",     "我们",     "咱们",   "总是",       "习惯",       "喜欢", "之前"});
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

bool names_this_project(std::string_view sentence) {
  return has_phrase(
      sentence, {"here", "this project", "this repo", "this repository", "this codebase", "this app", "this service",
                 "this library", "this package", "这里", "这个项目", "本项目", "这个仓库", "项目里"});
}

bool names_all_projects(std::string_view sentence) {
  return has_phrase(sentence, {"all projects", "all my", "every project", "any project", "every repo", "all repos",
                               "所有项目", "任何项目", "每个项目"});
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

bool speaks_of_conventions(std::string_view sentence) {
  return count_shared(stems_of(sentence), stems_of("convention standard guideline practice")) > 0 ||
         has_phrase(sentence, {"规范", "约定"});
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

bool speaks_of_the_user(std::string_view sentence) {
  return has_phrase(sentence, {"i", "my", "me", "im"}) || (contains(sentence, "我") && !contains(sentence, "我们"));
}

bool speaks_of_replies(std::string_view sentence) {
  return has_phrase(sentence, {"answer", "answers", "reply", "replies", "explain", "explanations", "tone", "回答",
                               "回复", "解释", "语气"});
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
