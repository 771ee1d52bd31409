#include "mcp/protocol/elicitation.hpp"

#include <algorithm>
#include <cmath>

namespace mcp {
namespace {

struct Choice {
  std::string label;
  Json value;
};

std::vector<Choice> choices_of(const Json& field) {
  if (field["type"].string() == "boolean") return {{"Yes", true}, {"No", false}};
  std::vector<Choice> choices;
  for (const Json& value : field["enum"].items()) {
    choices.push_back({shown(field["enumNames"][choices.size()].string(value.string(value.text()))), value});
  }
  for (const Json& option : field[field.contains("oneOf") ? "oneOf" : "anyOf"].items()) {
    choices.push_back({shown(option["title"].string(option["const"].string())), option["const"]});
  }
  return choices;
}

std::vector<std::string> labels_of(const std::vector<Choice>& choices) {
  std::vector<std::string> labels;
  for (const Choice& choice : choices) labels.push_back(choice.label);
  return labels;
}

void check_range(double value, const Json& lowest, const Json& highest, std::string_view unit) {
  if (value < lowest.number(value)) fail("it must be at least {}{}", lowest.text(), unit);
  if (value > highest.number(value)) fail("it must be at most {}{}", highest.text(), unit);
}

Json parse_number(const Json& field, std::string_view text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || !std::isfinite(number)) fail("it must be a number");
  check_range(number, field["minimum"], field["maximum"], "");
  const Json json = number;
  if (static_cast<double>(json.integer()) == number) return json.integer();
  if (field["type"].string() == "integer") fail("it must be a whole number");
  return number;
}

Json parse_list(const Json& field, std::string_view text) {
  const std::vector<Choice> choices = choices_of(field["items"]);
  std::vector<Json> values;
  for (const std::string_view part : sdk::split(text, ',')) {
    const auto choice = std::ranges::find(choices, sdk::trim(part), &Choice::label);
    if (choice == choices.end()) fail("\"{}\" is none of the choices", sdk::trim(part));
    values.push_back(choice->value);
  }
  check_range(static_cast<double>(values.size()), field["minItems"], field["maxItems"], " choices");
  return values;
}

/// Throws an Error that says what is wrong with the answer.
Json parse_answer(const Json& field, const std::string& text, bool is_required) {
  if (sdk::trim(text).empty()) {
    if (is_required && field["default"].is_null()) fail("it needs an answer");
    return field["default"];
  }
  const std::string type = field["type"].string();
  if (type == "number" || type == "integer") return parse_number(field, sdk::trim(text));
  if (type == "array") return parse_list(field, text);
  check_range(static_cast<double>(sdk::count_characters(text)), field["minLength"], field["maxLength"], " characters");
  return text;
}

// Both give null for a field that is left out, and no value if the user gives up.

std::optional<Json> ask_for_choice(const sdk::Ui& ui, const std::string& title, const Json& field, bool is_required) {
  std::vector<Choice> choices = choices_of(field);
  std::ranges::stable_partition(choices, [&](const Choice& choice) { return choice.value == field["default"]; });
  if (!is_required && field["default"].is_null()) choices.push_back({"(no answer)", Json()});
  const auto picked = std::ranges::find(choices, ui.select(title, labels_of(choices)), &Choice::label);
  return picked == choices.end() ? std::nullopt : std::optional(picked->value);
}

std::optional<Json> ask_for_text(const sdk::Ui& ui, std::string title, const Json& field, bool is_required) {
  constexpr int kMaxAttempts = 3;
  const Json preset = field["default"];
  const std::vector<std::string> labels = labels_of(choices_of(field["items"]));
  if (!labels.empty()) title += fmt::format(" (any of {}, with commas between)", sdk::join(labels, ", "));
  if (!preset.is_null()) title += fmt::format(" [{}]", shown(preset.string(preset.text())));
  std::string complaint;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    const std::optional<std::string> text = ui.input(title + complaint);
    if (!text) break;
    try {
      return parse_answer(field, *text, is_required);
    } catch (const sdk::Error& error) {
      complaint = fmt::format(": {}", error.what());
    }
  }
  return std::nullopt;
}

}  // namespace

Json elicit(const sdk::Ui& any_ui, const std::string& server, const Json& params) {
  const sdk::Ui ui = any_ui.with({.id = server});
  const std::string message = sdk::strip_controls(sdk::utf8_head(params["message"].string(), 2000));
  if (params["mode"].string("form") != "form" || !ui.confirm(fmt::format("The MCP server {} asks", server), message)) {
    return {{"action", "decline"}};
  }
  const Json schema = params["requestedSchema"];
  const std::vector<std::string> required = schema["required"].strings();
  Json content = Json::object();
  for (const auto& [name, field] : schema["properties"].members()) {
    std::string title = fmt::format("{}: {}", server, shown(field["title"].string(name)));
    if (field["description"]) title += fmt::format(" ({})", shown(field["description"].string()));
    const bool is_required = std::ranges::count(required, name) > 0;
    const std::optional<Json> value = choices_of(field).empty() ? ask_for_text(ui, title, field, is_required)
                                                                : ask_for_choice(ui, title, field, is_required);
    if (!value) return {{"action", "cancel"}};
    if (!value->is_null()) content = content.with(name, *value);
  }
  return {{"action", "accept"}, {"content", content}};
}

}  // namespace mcp
