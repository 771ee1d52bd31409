#include "support/pieces.hpp"
#include "support/property.hpp"
#include "tools/encoding.hpp"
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
    const std::string bytes = before + "OLD" + after;
    const Encoding encoding = detect_encoding(bytes);
    RC_ASSERT(encode_text(apply_replacements(decode_text(bytes, encoding), {{"OLD", "new"}}), encoding) ==
              before + "new" + after);
  });
}

TEST_CASE("any bytes survive decoding and encoding") {
  check_property([] {
    const std::string bytes =
        *rc::gen::element<std::string>("", "\xFF\xFE", "\xFE\xFF", "\xEF\xBB\xBF") + *rc::gen::arbitrary<std::string>();
    const Encoding encoding = detect_encoding(bytes);
    RC_ASSERT(encode_text(decode_text(bytes, encoding), encoding) == bytes);
  });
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
