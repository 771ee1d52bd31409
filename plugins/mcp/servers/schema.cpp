#include "mcp/servers/schema.hpp"

#include <algorithm>

#include "mcp/support/bytes.hpp"

namespace mcp {
namespace {

constexpr std::size_t kMaxSchemaBytes = 256 << 10;
constexpr int kMaxSchemaNesting = 64;

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

int nesting_of(const Json& json) {
  int deepest = 0;
  for (const Json& item : json.items()) deepest = std::max(deepest, 1 + nesting_of(item));
  for (const Json::Member& member : json.members()) deepest = std::max(deepest, 1 + nesting_of(member.value));
  return deepest;
}

void check_type(const Json& type) {
  for (const std::string& name : type.is_array() ? type.strings() : std::vector<std::string>{type.string()}) {
    if (!is_one_of(name, {"object", "array", "string", "number", "integer", "boolean", "null"})) {
      fail("its schema has the unknown type {}", shown(type.text()));
    }
  }
}

Json mend_schema(const Json& schema);

Json mend_named_schemas(const std::string& keyword, const Json& schemas) {
  constexpr std::size_t kMaxPropertyName = 64;
  std::vector<Json::Member> members = schemas.members();
  for (auto& [name, schema] : members) {
    if (keyword == "properties" && (name.size() > kMaxPropertyName || !is_made_of(name, "_.-"))) {
      fail("providers refuse the name of its parameter \"{}\"", shown(name));
    }
    schema = mend_schema(schema);
  }
  return Json::object(members);
}

/// Of a schema or a list of them.
Json mend_schema(const Json& schema) {
  if (schema.is_boolean()) return schema;
  if (schema.is_array()) {
    std::vector<Json> items = schema.items();
    for (Json& item : items) item = mend_schema(item);
    return items;
  }
  std::vector<Json::Member> members;
  for (auto [keyword, value] : schema.members()) {
    if (keyword == "type") check_type(value);
    if (keyword == "required" && !value.is_array()) continue;
    if (is_one_of(keyword, {"properties", "patternProperties", "$defs", "definitions"})) {
      value = mend_named_schemas(keyword, value);
    } else if (is_one_of(keyword, {"items", "prefixItems", "additionalProperties", "anyOf", "oneOf", "allOf", "not",
                                   "if", "then", "else"})) {
      value = mend_schema(value);
    }
    members.emplace_back(keyword, value);
  }
  if (schema["type"].string() == "array" && !schema.contains("items")) members.emplace_back("items", Json::object());
  return Json::object(members);
}

/// Providers refuse alternatives at the top. Their parameters become optional ones, and the server checks the rest.
Json without_alternatives(const Json& schema) {
  Json properties = Json::object(schema["properties"].members());
  std::vector<Json::Member> members;
  for (const auto& [keyword, value] : schema.members()) {
    if (!is_one_of(keyword, {"anyOf", "oneOf", "allOf"})) {
      members.emplace_back(keyword, value);
      continue;
    }
    for (const Json& branch : value.items()) {
      for (const auto& [name, property] : branch["properties"].members()) {
        const Json known = properties[name];
        if (known == property || schema["properties"].contains(name)) continue;
        properties =
            properties.with(name, known.is_null() ? property : Json{{"anyOf", Json::array({known, property})}});
      }
    }
  }
  return Json::object(members).with("type", "object").with("properties", properties);
}

}  // namespace

Json declarable_schema(const Json& schema) {
  if (schema.text().size() > kMaxSchemaBytes) fail("its schema has more than {} KiB", kMaxSchemaBytes >> 10);
  if (schema["type"].string("object") != "object") fail("its arguments are not an object");
  const Json flat = without_alternatives(schema);
  if (nesting_of(flat) > kMaxSchemaNesting) fail("its schema is nested more than {} levels deep", kMaxSchemaNesting);
  return mend_schema(flat);
}

}  // namespace mcp
