#include "base/json_schema.hpp"

#include <string>
#include <string_view>

#include "base/json.hpp"
#include "base/spelling.hpp"
#include "support/catch.hpp"

namespace piso {
namespace {

constexpr std::string_view kEditSchema = R"({
  "type": "object", "required": ["path"],
  "properties": {
    "path": {"type": "string", "minLength": 1},
    "limit": {"type": "integer", "minimum": 1},
    "force": {"type": "boolean"},
    "mode": {"enum": ["fast", "safe"]},
    "timeout": {"anyOf": [{"type": "number"}, {"const": "never"}]},
    "edits": {"type": "array", "items": {"$ref": "#/$defs/edit"}}},
  "$defs": {"edit": {"type": "object", "additionalProperties": false, "properties": {"oldText": {"type": "string"}}}}})";

std::string schema_complaint(std::string_view value, std::string_view schema = kEditSchema) {
  const auto faults = check_schema(parse_json(schema), parse_json(value));
  return faults.empty() ? "" : faults.front().describe();
}

std::string coerced(std::string_view text) {
  Json value = parse_json(text);
  coerce_to_schema(parse_json(kEditSchema), value);
  return dump_json(value);
}

}  // namespace

TEST_CASE("a schema fault names the place and what belongs there") {
  CHECK(schema_complaint(R"({"path":"a","limit":2.0,"timeout":"never","other":1})").empty());
  CHECK(schema_complaint("[]") == "the top level must be an object, not an array");
  CHECK(schema_complaint("{}") == "path is required");
  CHECK(schema_complaint(R"({"path":""})") == "path must have 1 or more characters");
  CHECK(schema_complaint(R"({"path":"a","limit":1.5})") == "limit must be an integer, not a fraction");
  CHECK(schema_complaint(R"({"path":"a","limit":0})") == "limit must be at least 1");
  CHECK(schema_complaint(R"({"path":"a","mode":1})") == R"(mode must be "fast" or "safe")");
  CHECK(schema_complaint(R"({"path":"a","timeout":"soon"})") == R"(timeout must be a number or "never")");
  CHECK(schema_complaint(R"({"path":"a","edits":[{},{"oldText":1}]})") ==
        "edits[1].oldText must be a string, not a number");
  CHECK(schema_complaint(R"({"path":"a","edits":[{"x":1}]})") == "edits[0].x is not allowed");
}

TEST_CASE("a schema that is odd or refers to itself does no harm") {
  CHECK(schema_complaint("1", R"({"$ref":"#"})").empty());
  CHECK(schema_complaint("1", R"({"$ref":"#/nowhere","type":7,"required":3,"anyOf":{}})").empty());
  CHECK(schema_complaint("[[1]]", R"({"type":"array","items":{"$ref":"#"}})") ==
        "[0][0] must be an array, not a number");
}

TEST_CASE("coercion mends a value only where the schema tells how") {
  CHECK(coerced(R"({"path":7,"limit":"3","force":"true","mode":null,"timeout":"5"})") ==
        R"({"path":"7","limit":3,"force":true,"timeout":5})");
  CHECK(coerced(R"({"path":"3","edits":"[{\"oldText\":\"1\"}]"})") == R"({"path":"3","edits":[{"oldText":"1"}]})");
  CHECK(coerced(R"({"path":null,"limit":"many"})") == R"({"path":null,"limit":"many"})");
}

TEST_CASE("only a key that is nearly a known one counts as misspelt") {
  const auto faults = misspelt_keys(parse_json(kEditSchema), parse_json(R"({"edits":[{"old_text":""}],"colour":1})"));
  REQUIRE(faults.size() == 1);
  CHECK(faults[0].describe() == "edits[0].old_text is ignored; did you mean oldText?");
  CHECK(nearest_spelling("defualtModle", {"defaultTools", "defaultModel"}) == "defaultModel");
  CHECK_FALSE(nearest_spelling("ab", {"id"}));
}

}  // namespace piso
