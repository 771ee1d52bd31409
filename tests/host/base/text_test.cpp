#include "base/text.hpp"

#include "support/catch.hpp"

using namespace piso;

TEST_CASE("control sequences are removed and the text between them stays") {
  CHECK(strip_controls("a\x1b[31mred\x1b[0m\r\n\tb") == "ared\n\tb");
  CHECK(strip_controls("a\x1b]2;title\ab\x1b]8;;link\x1b\\c") == "abc");
  CHECK(strip_controls("a\x1b]never closed\nnext") == "a\nnext");
  CHECK(strip_controls("\xC2\x9B"
                       "2J 汉\x1b") == "2J 汉");
  CHECK(strip_controls("\xFF") == kReplacementCharacter);
}

TEST_CASE("invalid UTF-8 is recognised") {
  CHECK(is_valid_utf8("汉字 🙂"));
  for (const char* bad : {"\xC0\xAF", "\xE0\x80\xAF", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE6\xB1"}) {
    CHECK_FALSE(is_valid_utf8(bad));
    CHECK(is_valid_utf8(sanitize_utf8(bad)));
  }
}

TEST_CASE("cuts fall between characters") {
  CHECK(utf8_head("汉字", 5) == "汉");
  CHECK(utf8_tail("汉字", 5) == "字");
  CHECK(one_line(" a\n\n b 汉字", 10) == "a b 汉…");
}

TEST_CASE("base64 pads") {
  CHECK(base64_encode("f") == "Zg==");
  CHECK(base64_encode("fo") == "Zm8=");
  CHECK(base64_encode("\xFF\xFE\xFD") == "//79");
}
