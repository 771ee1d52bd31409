// Closed questions to a model. Each request lists some numbered items, and the reply is a JSON object with one answer
// for each number, under a schema. That needs neither tool calls nor log-probabilities. A large model takes many items
// at once. A small one gets them one by one, because in a list it falls into repeating its last answer.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "support/text.hpp"

namespace sleeptime {

struct Question {
  /// The instructions, and then worked examples, each as a line `=== question`, its text, `=== answer` and its text.
  std::string_view text;
  Json answer_schema;
  std::int64_t answer_tokens = 0;  ///< The most that one answer takes.
  std::string addition{};          ///< It is appended to the instructions.
  std::string preface{};           ///< What each request has before its items. It ends with an empty line.
};

/// The schema of an object that has exactly these properties, in this order.
Json object_schema(const std::vector<Json::Member>& properties);

/// The part of a question's text that is its system prompt.
std::string_view instructions_of(std::string_view question_text);
/// The items of a request, without their numbers.
Strings items_of(std::string_view request);

/// One request and its reply.
struct AnsweredRequest {
  std::string system_prompt;
  std::string request;
  Json reply;                    ///< The assistant's message.
  std::int64_t sent_tokens = 0;  ///< An estimate.
};

class Questioner {
 public:
  struct Options {
    piso::sdk::Model model;
    std::string model_reference{};        ///< As it was given, with any thinking level; empty for the session's.
    std::chrono::milliseconds timeout{};  ///< Of each request.
    bool counts_in_session = false;
    std::function<void(const AnsweredRequest&)> on_answer{};  ///< It may throw, to end the questions.
  };

  Questioner(Host host, Options options) : host_(host), options_(std::move(options)) {}

  /// One answer for each item. It is null where the model wrote on until it was cut off.
  /// Throws, with the cause, if the model fails or does not keep to the schema.
  std::vector<Json> ask(const Question& question, const Strings& items) const;
  /// Whether a preface of this size leaves the model room for the question.
  bool has_room_for(std::string_view preface) const;
  bool has_large_model() const;

 private:
  std::size_t batch_size(const Question& question) const;
  std::vector<Json> ask_batch(const Question& question, const Strings& items) const;
  Json request(const Question& question, const Strings& items) const;

  Host host_;
  Options options_;
};

}  // namespace sleeptime
