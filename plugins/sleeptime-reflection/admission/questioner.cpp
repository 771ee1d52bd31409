#include "admission/questioner.hpp"

#include <algorithm>

namespace sleeptime {
namespace {

constexpr std::string_view kQuestionHeading = "\n=== question\n";
constexpr std::string_view kAnswerHeading = "\n=== answer\n";
/// The size of its context window is the only sign of whether a model is hosted or runs on a laptop.
constexpr std::int64_t kLeastWindowOfLargeModel = 100'000;
constexpr std::size_t kLargeBatch = 40;

std::vector<Json> examples_of(std::string_view text) {
  std::vector<Json> messages;
  for (std::size_t start = text.find(kQuestionHeading); start != std::string_view::npos;) {
    const std::size_t answer = text.find(kAnswerHeading, start);
    const std::size_t end = text.find(kQuestionHeading, answer);
    messages.push_back(piso::sdk::user_message(text.substr(start, answer - start).substr(kQuestionHeading.size())));
    messages.push_back(
        piso::sdk::assistant_message(trim(text.substr(answer, end - answer).substr(kAnswerHeading.size()))));
    start = end;
  }
  return messages;
}

/// Not every server enforces a schema. This knows the few forms that the questions use.
bool follows(const Json& value, const Json& schema) {
  if (schema["enum"].is_array()) return std::ranges::count(schema["enum"].strings(), value.string()) > 0;
  if (schema["type"] == "string") return value.is_string();
  if (schema["type"] == "array") {
    return value.is_array() &&
           std::ranges::all_of(value.items(), [&](const Json& item) { return follows(item, schema["items"]); });
  }
  return std::ranges::all_of(schema["properties"].members(),
                             [&](const Json::Member& field) { return follows(value[field.key], field.value); });
}

Json schema_of_answers(const Question& question, std::size_t count) {
  std::vector<Json::Member> answers;
  for (std::size_t number = 1; number <= count; ++number)
    answers.emplace_back(std::to_string(number), question.answer_schema);
  return object_schema(answers);
}

Json parse_or_null(std::string_view text) {
  try {
    return Json::parse(text);
  } catch (const piso::sdk::Error&) {
    return {};
  }
}

}  // namespace

Json object_schema(const std::vector<Json::Member>& properties) {
  Strings names;
  for (const Json::Member& property : properties) names.push_back(property.key);
  return {{"type", "object"},
          {"properties", Json::object(properties)},
          {"required", names},
          {"additionalProperties", false}};
}

std::string_view instructions_of(std::string_view question_text) {
  return trim(question_text.substr(0, question_text.find(kQuestionHeading)));
}

Strings items_of(std::string_view request) {
  Strings items;
  const std::size_t preface = request.starts_with("1. ") ? 0 : request.find("\n\n") + 2;
  for (const std::string& line : lines_of(request.substr(preface))) {
    if (line.starts_with(' ') && !items.empty()) {
      items.back().append("\n").append(trim(line));
    } else {
      items.push_back(line.substr(line.find(' ') + 1));
    }
  }
  return items;
}

bool Questioner::has_room_for(std::string_view preface) const {
  return host_.models().estimate_tokens(preface) < options_.model.context_window / 2;
}

bool Questioner::has_large_model() const { return options_.model.context_window >= kLeastWindowOfLargeModel; }

std::size_t Questioner::batch_size(const Question& question) const {
  const auto fitting = static_cast<std::size_t>(options_.model.max_tokens / question.answer_tokens);
  return std::clamp<std::size_t>(fitting, 1, has_large_model() ? kLargeBatch : 1);
}

std::vector<Json> Questioner::ask(const Question& question, const Strings& items) const {
  std::vector<Json> answers;
  while (answers.size() < items.size()) {
    const auto first = items.begin() + std::ssize(answers);
    const auto count = static_cast<std::ptrdiff_t>(std::min(batch_size(question), items.size() - answers.size()));
    std::ranges::move(ask_batch(question, Strings(first, first + count)), std::back_inserter(answers));
  }
  return answers;
}

std::vector<Json> Questioner::ask_batch(const Question& question, const Strings& items) const {
  const Json reply = request(question, items);
  const std::string text = piso::sdk::text_of(reply["content"]);
  const Json object = parse_or_null(text);
  std::vector<Json> answers;
  if (follows(object, schema_of_answers(question, items.size()))) {
    for (std::size_t number = 1; number <= items.size(); ++number) answers.push_back(object[std::to_string(number)]);
    return answers;
  }
  if (items.size() == 1 && reply["stopReason"] == "length" && trim(text).starts_with('{')) return {Json()};
  if (items.size() == 1)
    fail("the model did not answer in the JSON form that it was asked for; it said: {}", one_line(text, 200));

  // A shorter list is easier.
  const auto middle = items.begin() + std::ssize(items) / 2;
  answers = ask_batch(question, Strings(items.begin(), middle));
  std::ranges::move(ask_batch(question, Strings(middle, items.end())), std::back_inserter(answers));
  return answers;
}

Json Questioner::request(const Question& question, const Strings& items) const {
  Strings numbered;
  for (const std::string& item : items)
    numbered.push_back(fmt::format("{}. {}", numbered.size() + 1, replace_all(item, "\n", "\n   ")));
  AnsweredRequest answered{std::string(instructions_of(question.text)) + question.addition,
                           question.preface + join(numbered, "\n")};
  std::vector<Json> messages = examples_of(question.text);
  messages.push_back(piso::sdk::user_message(answered.request));

  constexpr std::int64_t kSpareTokens = 50;
  answered.reply = host_.models().complete({.model = options_.model_reference,
                                            .system_prompt = answered.system_prompt,
                                            .messages = messages,
                                            .max_tokens = question.answer_tokens * std::ssize(items) + kSpareTokens,
                                            .reply_schema = schema_of_answers(question, items.size()),
                                            .temperature = 0,
                                            .timeout = options_.timeout,
                                            .count_cost = options_.counts_in_session});
  answered.sent_tokens =
      host_.models().estimate_tokens(std::string(question.text) + question.addition + answered.request);
  if (options_.on_answer) options_.on_answer(answered);
  if (answered.reply["stopReason"] == "error" || answered.reply["stopReason"] == "aborted") {
    fail("{}", answered.reply["errorMessage"].string("it was stopped"));
  }
  return answered.reply;
}

}  // namespace sleeptime
