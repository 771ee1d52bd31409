#include <piso/json.hpp>

#include "support/catch.hpp"

namespace piso::sdk {
namespace {

TEST_CASE("values are read leniently") {
  const Json json = Json::parse(R"( {"a": [1, {"b": "]\""}, null], "text": "\ud83d\ude00\n", "n": 2.5e1} )");
  CHECK(json.size() == 3);
  CHECK(json["a"].size() == 3);
  CHECK(json["a"].items().at(1)["b"].string() == "]\"");
  CHECK(json["text"].string() == "😀\n");
  CHECK(json["n"].integer() == 25);
  CHECK(json["absent"]["deeper"].integer(7) == 7);
}

TEST_CASE("an array can be indexed and walked, and a value tested") {
  const Json json = Json::parse(R"({"list": [{"text": "a"}, 0, ""], "nothing": null})");
  CHECK(json["list"][0]["text"].string() == "a");
  CHECK(json["list"][3].is_null());
  CHECK(json["list"][-1].is_null());
  CHECK(json[0].is_null());
  CHECK(json.contains("nothing"));
  CHECK_FALSE(json.contains("absent"));

  std::vector<bool> truths;
  for (const Json& item : json["list"]) truths.push_back(static_cast<bool>(item));
  CHECK(truths == std::vector{true, false, false});
}

TEST_CASE("with() changes a copy") {
  const Json json{{"a", 1}, {"b", Json::array({true})}};
  CHECK(json.with("a", "x").with("c", nullptr)["a"].string() == "x");
  CHECK(json.dump() == R"({"a":1,"b":[true]})");
}

TEST_CASE("what is not JSON is refused") {
  CHECK_THROWS_AS(Json::parse(GENERATE("", "{", "[1,]", "1 2", "\"\\x\"", "nul")), Error);
}

}  // namespace
}  // namespace piso::sdk
