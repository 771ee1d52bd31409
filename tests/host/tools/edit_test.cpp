#include "support/pieces.hpp"
#include "support/property.hpp"
#include "tools/edited_text.hpp"
#include "tools/glob.hpp"
#include "tools/replacement.hpp"

namespace piso {
namespace {

TEST_CASE("an edit changes its match and no other byte") {
  check_property([] {
    const std::vector<std::string> pieces{"a", " ",  "\n",   "\r\n", "\r", "\t",  "“",
                                          "—", "x²", "\xE9", "\xFF", "汉", "  \n"};
    const std::string before = 'a' + text_from(pieces);
    const std::string after = text_from(pieces);
    RC_ASSERT(edit_text(before + "OLD" + after, "", {{"OLD", "new"}}).bytes == before + "new" + after);
  });
}

TEST_CASE("an edit keeps the encoding that it is given, and guesses none") {
  CHECK(edit_text("caf\xE9 old", "WINDOWS-1252", {{"café old", "née"}}).bytes ==
        "n\xE9"
        "e");
  CHECK_THROWS_WITH(edit_text("caf\xE9 old", "", {{"old", "née"}}), has_text("not valid UTF-8; give its encoding"));
  CHECK_THROWS_WITH(edit_text("old", "ISO-8859-1", {{"old", "汉"}}), has_text("ISO-8859-1 has no \"汉\""));
  CHECK_THROWS_WITH(edit_text("old", "ASCII//IGNORE", {{"old", "汉"}}), has_text("no encoding called"));
  using namespace std::string_literals;
  CHECK_THROWS_WITH(edit_text("\xFF\xFEo\0\0\xD8o\0"s, "", {{"o", "n"}}), has_text("not valid UTF-16LE at byte 4"));
  CHECK_THROWS_WITH(edit_text("o\0l\0d\0"s, "", {{"old", "new"}}), has_text("iconv -f UTF-16LE"));
}

TEST_CASE("a loose match changes only its span, and new lines end as their neighbours do") {
  CHECK(apply_replacements("say “hi” — x²  \n", {{"say \"hi\"", "shout"}}) == "shout — x²  \n");
  CHECK(apply_replacements("a\r\nb\r\nc\n", {{"a\nb", "a\nnew\nb"}}) == "a\r\nnew\r\nb\r\nc\n");
}

TEST_CASE("a match must be there, once, and apart from the others") {
  CHECK_THROWS(apply_replacements("abc", {{"x", "y"}}));
  CHECK_THROWS(apply_replacements("a a", {{"a", "y"}}));
  CHECK_THROWS(apply_replacements("abc", {{"ab", "y"}, {"bc", "z"}}));
  CHECK(apply_replacements("a b", {{"b", "a"}, {"a", "b"}}) == "b a");
}

TEST_CASE("globs match at any depth unless they are anchored") {
  CHECK(PathFilter("*.{c,h}pp").accepts({"src", "a.hpp"}));
  CHECK(PathFilter("src/**/a.?pp").accepts({"src", "a.cpp"}));
  CHECK_FALSE(PathFilter("./*.cpp").accepts({"src", "a.cpp"}));
  CHECK_FALSE(PathFilter("!*.cpp").accepts({"a.cpp"}));
}

}  // namespace
}  // namespace piso
