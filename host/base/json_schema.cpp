// Three walks over a value and its schema share the helpers at the top: SchemaChecker collects faults, coerce_value()
// mends a model's arguments before they are checked, and find_misspelt_keys() looks for typing mistakes in config
// files.
#include "base/json_schema.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxSchemaFaults = 20;
constexpr int kMaxReferenceHops = 16;

bool is_whole_number(const Json& value) {
  return value.is_number() && std::trunc(value.get<double>()) == value.get<double>();
}

bool has_type(const Json& value, const Json& type) {
  if (type.is_array()) return std::ranges::any_of(type, [&](const Json& one) { return has_type(value, one); });
  if (!type.is_string()) return true;
  const auto& name = type.get_ref<const std::string&>();
  return name == "integer" ? is_whole_number(value) : name == value.type_name();
}

std::string with_article(const std::string& type) {
  if (type == "null") return type;
  return (type == "array" || type == "integer" || type == "object" ? "an " : "a ") + type;
}

/// What a schema allows, in words: `a number or "disabled"`.
std::string expectation(const Json& schema) {
  std::vector<std::string> choices;
  if (schema.contains("const")) return dump_json(schema["const"]);
  if (const Json& values = field(schema, "enum"); values.is_array()) {
    for (const Json& value : values) choices.push_back(dump_json(value));
  } else {
    for (const Json& type : field(schema, "type")) {
      if (type.is_string()) choices.push_back(with_article(type.get<std::string>()));
    }
  }
  return join(choices, " or ");
}

/// The target of a `$ref` into the same document; null for any other.
const Json* referenced_schema(const Json& root, const Json& schema) {
  const std::string reference = string_field(schema, "$ref");
  if (!reference.starts_with('#')) return nullptr;
  try {
    return &root.at(Json::json_pointer(reference.substr(1)));
  } catch (const Json::exception&) {
    return nullptr;
  }
}

const Json& dereference(const Json& root, const Json& schema) {
  const Json* current = &schema;
  for (int hops = 0; hops < kMaxReferenceHops; ++hops) {
    const Json* target = referenced_schema(root, *current);
    if (target == nullptr) break;
    current = target;
  }
  return *current;
}

const Json& alternatives_of(const Json& schema) { return field(schema, schema.contains("anyOf") ? "anyOf" : "oneOf"); }

const Json& member_schema(const Json& schema, const std::string& key) {
  const Json& declared = field(field(schema, "properties"), key);
  return declared.is_null() && !schema.contains("patternProperties") ? field(schema, "additionalProperties") : declared;
}

std::string member_path(const std::string& path, std::string_view key) {
  return (path.empty() ? "" : path + '.') + one_line(key, 80);
}

/// Values are never quoted in a fault: one may be a secret.
class SchemaChecker {
 public:
  using Faults = std::vector<SchemaFault>;

  explicit SchemaChecker(const Json& root) : root_(root) {}

  Faults faults_of(const Json& schema, const Json& value, const std::string& path = {}) {
    Faults outer = std::exchange(faults_, {});
    check(schema, value, path);
    return std::exchange(faults_, std::move(outer));
  }

 private:
  void report(const std::string& path, std::string problem) {
    if (faults_.size() < kMaxSchemaFaults) faults_.push_back({path, std::move(problem)});
  }

  void check(const Json& schema, const Json& value, const std::string& path) {
    if (schema.is_boolean() && !schema.get<bool>()) report(path, "is not allowed");
    if (!schema.is_object() || faults_.size() == kMaxSchemaFaults) return;
    if (!has_type(value, field(schema, "type"))) {
      const std::string actual = value.is_number() && !is_whole_number(value) ? "fraction" : value.type_name();
      report(path, fmt::format("must be {}, not {}", expectation(schema), with_article(actual)));
      return;
    }
    check_choices(schema, value, path);
    check_bounds(schema, value, path);
    if (value.is_object()) check_members(schema, value, path);
    for (std::size_t index = 0; value.is_array() && index < value.size(); ++index) {
      check(field(schema, "items"), value[index], fmt::format("{}[{}]", path, index));
    }
    check_reference(schema, value, path);
    for (const Json& part : field(schema, "allOf")) check(part, value, path);
    check_alternatives(alternatives_of(schema), value, path);
  }

  void check_choices(const Json& schema, const Json& value, const std::string& path) {
    const Json& choices = field(schema, "enum");
    const bool unlisted = choices.is_array() && std::find(choices.begin(), choices.end(), value) == choices.end();
    if (unlisted || (schema.contains("const") && schema["const"] != value)) {
      report(path, "must be " + expectation(schema));
    }
  }

  void check_bounds(const Json& schema, const Json& value, const std::string& path) {
    const auto require = [&](std::string_view keyword, double actual, auto holds, std::string_view wording) {
      const Json& bound = field(schema, keyword);
      if (bound.is_number() && !holds(actual, bound.get<double>())) {
        report(path, replace_all(wording, "{}", dump_json(bound)));
      }
    };
    if (value.is_number()) {
      const auto number = value.get<double>();
      require("minimum", number, std::greater_equal(), "must be at least {}");
      require("maximum", number, std::less_equal(), "must be at most {}");
      require("exclusiveMinimum", number, std::greater(), "must be above {}");
      require("exclusiveMaximum", number, std::less(), "must be below {}");
    } else if (value.is_array()) {
      const auto size = static_cast<double>(value.size());
      require("minItems", size, std::greater_equal(), "must have {} or more items");
      require("maxItems", size, std::less_equal(), "must have at most {} items");
    } else if (value.is_string()) {
      const auto starts_character = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; };
      const auto size =
          static_cast<double>(std::ranges::count_if(value.get_ref<const std::string&>(), starts_character));
      require("minLength", size, std::greater_equal(), "must have {} or more characters");
      require("maxLength", size, std::less_equal(), "must have at most {} characters");
    }
  }

  void check_members(const Json& schema, const Json& object, const std::string& path) {
    for (const Json& key : field(schema, "required")) {
      if (key.is_string() && !object.contains(key.get<std::string>())) {
        report(member_path(path, key.get<std::string>()), "is required");
      }
    }
    for (const auto& [key, member] : object.items()) check(member_schema(schema, key), member, member_path(path, key));
  }

  void check_reference(const Json& schema, const Json& value, const std::string& path) {
    const std::pair visit(referenced_schema(root_, schema), &value);
    if (visit.first == nullptr || std::ranges::count(open_references_, visit) > 0) return;
    open_references_.push_back(visit);
    check(*visit.first, value, path);
    open_references_.pop_back();
  }

  /// Where the type of the value singles out one alternative, its faults say more than "none fits".
  void check_alternatives(const Json& alternatives, const Json& value, const std::string& path) {
    if (!alternatives.is_array() || alternatives.empty()) return;
    std::vector<Faults> of_same_type;
    std::vector<std::string> expected;
    for (const Json& alternative : alternatives) {
      Faults faults = faults_of(alternative, value, path);
      if (faults.empty()) return;
      const Json& target = dereference(root_, alternative);
      const Json& type = field(target, "type");
      if (!type.is_null() && has_type(value, type)) of_same_type.push_back(std::move(faults));
      const std::string words = expectation(target);
      if (!words.empty() && std::ranges::count(expected, words) == 0) expected.push_back(words);
    }
    if (of_same_type.size() == 1) {
      for (const SchemaFault& fault : of_same_type.front()) report(fault.path, fault.problem);
    } else if (expected.empty() || (value.is_structured() && !of_same_type.empty())) {
      report(path, "has none of the allowed forms");
    } else {
      report(path, "must be " + join(expected, " or "));
    }
  }

  const Json& root_;
  Faults faults_;
  std::vector<std::pair<const Json*, const Json*>> open_references_;  ///< Stops a schema that refers to itself.
};

/// `value` in another guise: the JSON that a string holds, or a scalar as a string.
std::optional<Json> reinterpreted(const Json& value) {
  if (value.is_number() || value.is_boolean()) return Json(dump_json(value));
  if (!value.is_string()) return std::nullopt;
  try {
    return parse_json(value.get_ref<const std::string&>());
  } catch (const Error&) {
    return std::nullopt;
  }
}

void coerce_value(const Json& root, const Json& referring_schema, Json& value, int depth);

void coerce_members(const Json& root, const Json& schema, Json& object, int depth) {
  const Json& required = field(schema, "required");
  for (auto member = object.begin(); member != object.end();) {
    const Json& expected = member_schema(schema, member.key());
    const bool optional = std::find(required.begin(), required.end(), Json(member.key())) == required.end();
    if (member->is_null() && optional && !SchemaChecker(root).faults_of(expected, *member).empty()) {
      member = object.erase(member);
    } else {
      coerce_value(root, expected, *member++, depth + 1);
    }
  }
}

void coerce_to_alternative(const Json& root, const Json& schema, Json& value, int depth) {
  const auto conforms = [&](const Json& candidate) { return SchemaChecker(root).faults_of(schema, candidate).empty(); };
  if (conforms(value)) return;
  for (const Json& alternative : alternatives_of(schema)) {
    if (!alternatives_of(dereference(root, alternative)).is_null()) continue;  // It might lead back here.
    Json candidate = value;
    coerce_value(root, alternative, candidate, depth + 1);
    if (conforms(candidate)) {
      value = std::move(candidate);
      return;
    }
  }
}

void coerce_value(const Json& root, const Json& referring_schema, Json& value, int depth) {
  constexpr double kLargestExactInteger = 9e15;
  const Json& schema = dereference(root, referring_schema);
  if (!schema.is_object() || depth > kMaxJsonDepth) return;
  const Json& type = field(schema, "type");
  if (!has_type(value, type)) {
    if (auto other = reinterpreted(value); other && has_type(*other, type)) value = std::move(*other);
  }
  if (type == "integer" && is_whole_number(value) && std::abs(value.get<double>()) < kLargestExactInteger) {
    value = value.get<std::int64_t>();
  }
  if (value.is_object()) coerce_members(root, schema, value, depth);
  if (value.is_array()) {
    for (Json& item : value) coerce_value(root, field(schema, "items"), item, depth + 1);
  }
  if (alternatives_of(schema).is_array()) coerce_to_alternative(root, schema, value, depth);
}

void find_misspelt_keys(const Json& root, const Json& referring_schema, const Json& value, const std::string& path,
                        std::vector<SchemaFault>& found) {
  const Json& schema = dereference(root, referring_schema);
  for (std::size_t index = 0; value.is_array() && index < value.size(); ++index) {
    find_misspelt_keys(root, field(schema, "items"), value[index], fmt::format("{}[{}]", path, index), found);
  }
  if (!value.is_object() || !schema.is_object()) return;
  const Json& known = field(schema, "properties");
  for (const auto& [key, member] : value.items()) {
    find_misspelt_keys(root, member_schema(schema, key), member, member_path(path, key), found);
    if (!known.is_object() || known.contains(key) || found.size() >= kMaxSchemaFaults) continue;
    std::vector<std::string> names;
    for (const auto& property : known.items()) names.push_back(property.key());
    if (const auto meant = nearest_spelling(key, names)) {
      found.push_back({member_path(path, key), fmt::format("is ignored; did you mean {}?", *meant)});
    }
  }
}

}  // namespace

std::string SchemaFault::describe() const { return (path.empty() ? "the top level" : path) + ' ' + problem; }

std::vector<SchemaFault> check_schema(const Json& schema, const Json& value) {
  return SchemaChecker(schema).faults_of(schema, value);
}

std::vector<SchemaFault> misspelt_keys(const Json& schema, const Json& value) {
  std::vector<SchemaFault> found;
  find_misspelt_keys(schema, schema, value, {}, found);
  return found;
}

void coerce_to_schema(const Json& schema, Json& value) { coerce_value(schema, schema, value, 0); }

}  // namespace piso
