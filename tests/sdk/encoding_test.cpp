#include <piso/encoding.hpp>

#include "support/catch.hpp"

namespace piso::sdk {
namespace {

using namespace std::string_view_literals;

TEST_CASE("the byte order mark decides, and is not part of the text") {
  const Decoded decoded = decode_text(GENERATE("é"sv, "\xEF\xBB\xBFé"sv, "\xFF\xFE\xE9\0"sv, "\xFE\xFF\0\xE9"sv));
  CHECK(decoded.text == "é");
  CHECK(decoded.fault.empty());
}

TEST_CASE("no encoding is guessed, and the fault names the cause") {
  CHECK(decode_text("fine\ncaf\xE9").fault == "line 2 is not valid UTF-8");
  CHECK(decode_text("caf\xE9").is_text);
  CHECK(decode_text("caf\xE9", "WINDOWS-1252").text == "café");
  CHECK_THAT(decode_text("h\0i\0"sv).fault, has_text("iconv -f UTF-16LE -t UTF-8"));
  CHECK_THAT(decode_text("\0h\0i"sv).fault, has_text("iconv -f UTF-16BE -t UTF-8"));
  CHECK(decode_text("\xFF\xFEh\0i"sv).fault == "it is not valid UTF-16LE at byte 4");
  CHECK(decode_text("text", "KLINGON").fault == "there is no encoding called KLINGON");
}

TEST_CASE("a stream is cut only between characters") {
  std::string pending = "a\xE6\xB1";
  CHECK(take_whole_characters(pending) == "a");
  CHECK(take_whole_characters(pending += '\x89') == "汉");
  CHECK(pending.empty());
}

}  // namespace
}  // namespace piso::sdk
