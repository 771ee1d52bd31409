#include "language/topics.hpp"

#include <algorithm>

#include "language/terms.hpp"
#include "support/text.hpp"

namespace sleeptime {

bool names_this_project(std::string_view sentence) {
  return has_phrase(
      sentence, {"here", "this project", "this repo", "this repository", "this codebase", "this app", "this service",
                 "this library", "this package", "这里", "这个项目", "本项目", "这个仓库", "项目里"});
}

bool names_all_projects(std::string_view sentence) {
  return has_phrase(sentence, {"all projects", "all my", "every project", "any project", "every repo", "all repos",
                               "所有项目", "任何项目", "每个项目"});
}

bool speaks_of_the_user(std::string_view sentence) {
  return has_phrase(sentence, {"i", "my", "me", "im"}) || (contains(sentence, "我") && !contains(sentence, "我们"));
}

bool speaks_of_replies(std::string_view sentence) {
  return has_phrase(sentence, {"answer", "answers", "reply", "replies", "explain", "explanations", "tone", "回答",
                               "回复", "解释", "语气"});
}

bool speaks_of_conventions(std::string_view sentence) {
  return count_shared(stems_of(sentence), stems_of("convention standard guideline practice")) > 0 ||
         has_phrase(sentence, {"规范", "约定"});
}

bool names_a_practice(std::string_view sentence) {
  const Stems practices = stems_of(
      "camelcase secret commit branch merge pr review test lint format style indent tabs quotes comment docstring "
      "annotation import name convention standard version deploy staging production server team editor code function "
      "method class migration dependency");
  return count_shared(stems_of(sentence), practices) > 0 ||
         has_phrase(sentence, {"注释", "提交", "分支", "测试", "单测", "命名", "缩进", "部署", "版本", "代码", "项目"});
}

bool names_a_value(std::string_view sentence) {
  // A number counts only as it stands in "is on java 21".
  const bool counts_numbers = has_phrase(sentence, {"is on", "are on", "runs on"});
  const auto is_name = [&](const std::string& stem) { return is_number(stem) ? counts_numbers : is_value(stem); };
  return std::ranges::any_of(stems_of(sentence), is_name) || has_phrase(sentence, {" '", "`"});
}

bool is_number(const std::string& stem) { return stem.find_first_not_of("0123456789.") == stem.npos; }

}  // namespace sleeptime
