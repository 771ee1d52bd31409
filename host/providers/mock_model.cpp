#include "providers/mock_model.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/json.hpp"
#include "base/mutex.hpp"
#include "base/text.hpp"
#include "config/json_file.hpp"
#include "core/tokens.hpp"
#include "providers/reply/reply_builder.hpp"

namespace piso {
namespace {

struct MockStep {
  Content content;
  Millis delay{0};    ///< Before each word.
  std::string error;  ///< Fails the reply, after its content.
};

MockStep step_from_json(const Json& json) {
  if (json.is_string()) return {.content = {Text{json.get<std::string>()}}};
  MockStep step{.delay = Millis(integer_field(json, "delayMs")), .error = string_field(json, "error")};
  if (json.contains("thinking")) step.content.emplace_back(Thinking{required_string(json, "thinking")});
  if (json.contains("text")) step.content.emplace_back(Text{required_string(json, "text")});
  for (const Json& call : field(json, "toolCalls")) {
    step.content.emplace_back(
        ToolCall{.name = required_string(call, "name"), .arguments = to_raw(field(call, "arguments"))});
  }
  if (step.content.empty() && step.error.empty()) throw Error("it needs \"text\", \"toolCalls\" or \"error\"");
  return step;
}

std::vector<MockStep> read_mock_script(const Path& path) {
  const std::optional<Json> script = read_json_file(path);
  if (!script) throw Error("the mock's script {} does not exist", path.string());
  if (!script->is_array()) throw Error("{}: the mock's script must be a list of replies", path.string());
  std::vector<MockStep> steps;
  for (const Json& step : *script) {
    try {
      steps.push_back(step_from_json(step));
    } catch (const Error& error) {
      throw Error("{}: reply {}: {}", path.string(), steps.size() + 1, error.what());
    }
  }
  return steps;
}

MockStep echo_of(const Messages& messages) {
  constexpr std::size_t kMaxEchoBytes = 2000;
  // What plugins add, before or after the user's words, is not what the user wants to see echoed.
  const auto heard = std::find_if(messages.rbegin(), messages.rend(), [](const MessagePtr& message) {
    return message->as<UserMessage>() != nullptr || message->as<ToolResultMessage>() != nullptr;
  });
  std::string text = "I am a mock, not a real model.";
  if (heard != messages.rend()) {
    text += (*heard)->as<UserMessage>() != nullptr ? " You said: " : " The tool said: ";
    text += utf8_head(text_of(**heard), kMaxEchoBytes);
  }
  return {.content = {Text{std::move(text)}}};
}

/// Streams word by word, as a real model would. Returns false if `stop` came first.
bool play(const MockStep& step, ReplyBuilder& reply, const std::stop_token& stop) {
  for (const Block& block : step.content) {
    std::string_view rest;
    std::size_t index = 0;
    if (const auto* call = std::get_if<ToolCall>(&block)) {
      index = reply.open(*call);
      rest = call->arguments.text;
    } else if (const auto* thinking = std::get_if<Thinking>(&block)) {
      index = reply.open(Thinking{});
      rest = thinking->text;
    } else if (const auto* text = std::get_if<Text>(&block)) {
      index = reply.open(Text{});
      rest = text->text;
    } else {
      continue;
    }
    reply.usage().output += estimate_tokens(rest);
    while (!rest.empty()) {
      if (step.delay > Millis(0) ? !sleep_for(step.delay, stop) : stop.stop_requested()) return false;
      const std::string_view word = rest.substr(0, rest.find(' ', 1));
      reply.append(index, word);
      rest.remove_prefix(word.size());
    }
    reply.close(index);
  }
  return !stop.stop_requested();
}

class MockModel final : public Model {
 public:
  MockModel(ModelInfo info, ProviderOptions options) : info_(std::move(info)), options_(std::move(options)) {
    if (info_.id != "mock") script_ = read_mock_script(resolve_path(info_.id, fs::current_path()));
  }

  const ModelInfo& info() const override { return info_; }

  ModelReply complete(const ModelRequest& request, const StreamObserver& observer,
                      const std::stop_token& stop) override {
    ReplyBuilder reply(info_, observer.on_delta);
    reply.usage().input = estimate_tokens(request.system_prompt);
    for (const MessagePtr& message : request.messages) reply.usage().input += estimate_tokens(*message);
    try {
      const MockStep step = next_step(request, stop);
      if (!play(step, reply, stop)) return reply.abort();
      return step.error.empty() ? reply.finish(Ending::Complete) : reply.fail(failure_from_event(step.error));
    } catch (const std::exception& error) {
      return stop.stop_requested() ? reply.abort() : reply.fail({Remedy::None, error.what()});
    }
  }

 private:
  MockStep next_step(const ModelRequest& request, const std::stop_token& stop) {
    if (options_.mock_responder) {
      if (auto content = options_.mock_responder(request, stop)) return {.content = std::move(*content)};
    }
    // A session that is continued goes on where its script was.
    const auto is_ours = [this](const MessagePtr& message) {
      const auto* earlier = message->as<AssistantMessage>();
      return earlier != nullptr && earlier->provider == info_.provider && earlier->model == info_.id;
    };
    const auto earlier = static_cast<std::size_t>(std::ranges::count_if(request.messages, is_ours));
    const std::size_t place = played_.with([&](std::size_t& played) {
      played = std::max(played, earlier);
      return played++;
    });
    return place < script_.size() ? script_[place] : echo_of(request.messages);
  }

  const ModelInfo info_;
  const ProviderOptions options_;
  std::vector<MockStep> script_;
  Guarded<std::size_t> played_;  ///< Plugins' single calls share the session's script, also at the same time.
};

}  // namespace

std::unique_ptr<Model> make_mock_model(ModelInfo info, ProviderOptions options) {
  return std::make_unique<MockModel>(std::move(info), std::move(options));
}

}  // namespace piso
