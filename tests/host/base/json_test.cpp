#include "base/json.hpp"

#include "support/catch.hpp"

using namespace piso;

TEST_CASE("a parse error gives the place and does not quote the input") {
  CHECK_THROWS_WITH(parse_json("{\n\"key\": \"sk-secret"), has_text("line 2") && !has_text("sk-secret"));
}

TEST_CASE("deep nesting is refused, but not brackets in a string") {
  CHECK_THROWS_WITH(parse_json(std::string(100'000, '[')), has_text("nested"));
  CHECK(parse_json('"' + std::string(1000, '[') + '"').is_string());
}

TEST_CASE("half a surrogate pair does not cost the document") {
  CHECK(parse_json(R"(["\ud83d", "\ud83d\ude42", "\\ud83d"])") == Json::array({"\uFFFD", "🙂", "\\ud83d"}));
}

TEST_CASE("compact JSON is what the library would write") {
  std::string every_byte = "汉😀";
  for (int byte = 0; byte < 0x80; ++byte) every_byte += static_cast<char>(byte);
  const Json value{{every_byte, {every_byte, -1, 0.1, true, nullptr, Json::array(), Json::object()}}, {"", ""}};
  CHECK(dump_json(value) == value.dump());
  CHECK(dump_json("a\xFF") == "\"a\uFFFD\"");
}
