#include "providers/request/reply_schema.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

/// Visits `schema` and each schema within it.
void for_each_schema(Json& schema, const std::function<void(Json&)>& visit) {
  if (!schema.is_object()) return;
  visit(schema);
  if (schema.contains("items")) for_each_schema(schema["items"], visit);
  for (const char* collection : {"properties", "$defs", "definitions", "anyOf", "allOf", "oneOf"}) {
    if (!schema.contains(collection)) continue;
    for (Json& part : schema[collection]) for_each_schema(part, visit);
  }
}

void close_object(Json& schema) {
  if (schema.contains("properties")) schema.emplace("additionalProperties", false);
}

bool suits_strict_mode(const Json& schema) {
  constexpr std::array kRefused{"allOf", "oneOf", "not", "if", "patternProperties", "uniqueItems", "prefixItems"};
  if (std::ranges::any_of(kRefused, [&](const char* keyword) { return schema.contains(keyword); })) return false;
  if (field(schema, "type") != "object" && !schema.contains("properties")) return true;
  return field(schema, "additionalProperties") == false &&
         field(schema, "required").size() == field(schema, "properties").size();
}

}  // namespace

std::optional<Json> strict_schema(const RawJson& schema) {
  Json closed = from_raw(schema);
  bool suits = field(closed, "type") == "object";
  for_each_schema(closed, [&suits](Json& part) {
    close_object(part);
    suits = suits && suits_strict_mode(part);
  });
  if (!suits) return std::nullopt;
  return closed;
}

Json openai_schema_format(const RawJson& schema) {
  const std::optional<Json> strict = strict_schema(schema);
  return {{"name", "reply"}, {"strict", strict.has_value()}, {"schema", strict.value_or(from_raw(schema))}};
}

Json anthropic_schema(const RawJson& schema) {
  Json result = from_raw(schema);
  for_each_schema(result, [](Json& part) {
    close_object(part);
    for (const char* bound : {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "minLength",
                              "maxLength", "minItems", "maxItems", "uniqueItems"}) {
      if (!part.contains(bound)) continue;
      const std::string text =
          fmt::format("{} ({}: {})", string_field(part, "description"), bound, dump_json(part[bound]));
      part["description"] = trim(text);
      part.erase(bound);
    }
  });
  return result;
}

}  // namespace piso
