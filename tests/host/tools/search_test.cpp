#include <optional>

#include "base/error.hpp"
#include "support/pieces.hpp"
#include "support/property.hpp"
#include "tools/line_pattern.hpp"
#include "tools/required_texts.hpp"

namespace piso {
namespace {

TEST_CASE("each alternative of a pattern gives its longest plain text") {
  using Texts = std::vector<std::string>;
  CHECK(required_texts(R"(\w+_id|main\()") == Texts{"_id", "main("});
  CHECK(required_texts("colou?r (red|green) [a|b]x{2,3}") == Texts{"colo"});
  CHECK(required_texts(R"(name|\d+)").empty());
  CHECK(required_texts("(?i)name").empty());
}

TEST_CASE("the quick look at a text never misses a match") {
  const std::vector<std::string> pieces{"a",   "b",   "ab",  "é",   "|", "(",   ")",     "(a|b)", "(?:b)",      "(?i)",
                                        "*",   "?",   "+",   "{0}", "{", "}",   "[",     "]",     "[^]a]",      "\\",
                                        "\\w", "\\.", "\\Q", "\\E", ".", "1,2", "\\x61", "^",     "[[:alpha:]]"};
  check_property([&] {
    for (int round = 0; round < 30; ++round) {
      const std::string source = *rc::gen::resize(6, rc::gen::exec([&] { return text_from(pieces); }));
      std::optional<LinePattern> pattern;
      try {
        pattern.emplace(source, LinePattern::Options{.ignore_case = round % 2 == 0});
      } catch (const Error&) {
        continue;
      }
      for (const char* line :
           {"", "a", "b", "A", "ab", "ba", "abab", "é", "Éa", "a.b", "a{", "]", "a|b", "1,2", "\xFF a"}) {
        RC_ASSERT(pattern->search(line, {}).kind == LinePattern::Match::Kind::None || pattern->may_match(line));
      }
    }
  });
}

}  // namespace
}  // namespace piso
