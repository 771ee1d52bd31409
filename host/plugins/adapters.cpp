#include "plugins/adapters.hpp"

#include "base/ids.hpp"
#include "base/json.hpp"
#include "core/message_json.hpp"
#include "plugins/json_shapes.hpp"

namespace piso::plugins {
namespace {

class PluginTool final : public Tool {
 public:
  PluginTool(PluginPtr plugin, const Json& definition)
      : plugin_(std::move(plugin)),
        spec_(tool_spec_from_json(definition)),
        handler_(required_string(definition, "handler")) {}

  const ToolSpec& spec() const override { return spec_; }

  ToolResult execute(const ToolInvocation& call) override {
    try {
      return result_from(
          plugin_->invoke({.handler = handler_,
                           .purpose = "the tool " + spec_.name,
                           .input = dump_json({{"toolCallId", call.call_id}, {"arguments", call.arguments}}),
                           .stop = call.stop,
                           .role = HandlerRole::Tool,
                           .on_update = [&](const Json& update) { call.report_progress(result_from(update)); }}));
    } catch (const PluginDown& down) {
      if (call.stop.stop_requested()) return ToolResult::error("The call was stopped.");
      return ToolResult::error(fmt::format("The plugin {} cannot run this tool: {}", plugin_->name(), down.what()));
    } catch (const Error& error) {
      return ToolResult::error(error.what());
    }
  }

 private:
  static ToolResult result_from(const Json& json) {
    ToolResult result = json.is_string() ? ToolResult::text(json.get<std::string>()) : tool_result_from_json(json);
    result.ends_run = bool_field(json, "terminate");
    return result;
  }

  PluginPtr plugin_;
  ToolSpec spec_;
  std::string handler_;
};

Content reply_content(const Json& reply) {
  Content content = content_from_json(reply.is_string() ? reply : field(reply, "content"));
  for (Block& block : content) {
    if (auto* call = std::get_if<ToolCall>(&block); call != nullptr && call->id.empty()) {
      call->id = "call_" + random_hex(16);
    }
  }
  return content;
}

/// Shows a reply as a stream: the text that the plugin reports as it goes, then the rest.
class ReplyStream {
 public:
  explicit ReplyStream(const StreamObserver& observer) : observer_(observer) {}

  const std::string& text() const { return text_; }

  void add(const std::string& piece) {
    if (piece.empty()) return;
    if (text_.empty()) show({Kind::Text, Phase::Start, 0, {}});
    text_ += piece;
    show({Kind::Text, Phase::Delta, 0, piece});
  }

  void finish(const Content& content) const {
    const bool streamed = !text_.empty();
    if (streamed) show({Kind::Text, Phase::End, 0, text_});
    for (std::size_t index = 0; index < content.size(); ++index) {
      if (const auto* call = std::get_if<ToolCall>(&content[index])) {
        for (const Phase phase : {Phase::Start, Phase::End}) show({Kind::ToolCall, phase, index, {}, call});
      } else if (const auto* text = std::get_if<Text>(&content[index]); text != nullptr && !streamed) {
        show({Kind::Text, Phase::Start, index, {}});
        for (const Phase phase : {Phase::Delta, Phase::End}) show({Kind::Text, phase, index, text->text});
      }
    }
  }

 private:
  using Kind = StreamDelta::Kind;
  using Phase = StreamDelta::Phase;

  void show(const StreamDelta& delta) const {
    if (observer_.on_delta) observer_.on_delta(delta);
  }

  const StreamObserver& observer_;
  std::string text_;
};

class PluginModel final : public Model {
 public:
  PluginModel(const Registry& registry, ModelInfo info) : registry_(registry), info_(std::move(info)) {}

  const ModelInfo& info() const override { return info_; }

  ModelReply complete(const ModelRequest& request, const StreamObserver& observer,
                      const std::stop_token& stop) override {
    AssistantMessage message{.api = info_.api, .provider = info_.provider, .model = info_.id};
    ReplyStream stream(observer);
    try {
      fill(message, ask(request, stream, stop));
    } catch (const Error& error) {
      message.stop_reason = StopReason::Error;
      message.error_message = fmt::format("the provider {} failed: {}", info_.provider, error.what());
    }
    if (stop.stop_requested()) message.stop_reason = StopReason::Aborted;
    if (message.content.empty() && !stream.text().empty()) message.content = {Text{stream.text()}};
    stream.finish(message.content);
    return {std::move(message)};
  }

 private:
  Json ask(const ModelRequest& request, ReplyStream& stream, const std::stop_token& stop) const {
    const RegistrationPtr provider = registry_.find(Registration::Kind::Provider, info_.provider);
    if (!provider) throw Error("its plugin is no longer loaded");
    Json input = request_json(request);
    input["model"] = to_json(info_);
    return provider->plugin->invoke(
        {.handler = provider->handler,
         .purpose = "the provider " + info_.provider,
         .input = dump_json(input),
         .stop = stop,
         .role = HandlerRole::Tool,
         .on_update = [&](const Json& update) { stream.add(string_field(update, "text")); }});
  }

  void fill(AssistantMessage& message, const Json& reply) const {
    message.content = reply_content(reply);
    if (message.content.empty()) throw Error("its reply is empty");
    message.usage = usage_from_json(field(reply, "usage"));
    message.usage.cost = info_.cost_of(message.usage);
    message.stop_reason = tool_calls_of(message).empty() ? StopReason::Stop : StopReason::ToolUse;
    if (string_field(reply, "stopReason") == "length") message.stop_reason = StopReason::Length;
  }

  const Registry& registry_;
  ModelInfo info_;
};

}  // namespace

ToolPtr make_plugin_tool(PluginPtr plugin, const Json& definition) {
  return std::make_shared<PluginTool>(std::move(plugin), definition);
}

std::unique_ptr<Model> make_plugin_model(const Registry& registry, ModelInfo info) {
  return std::make_unique<PluginModel>(registry, std::move(info));
}

std::optional<Content> ask_mock_responders(const Registry& registry, const ModelRequest& request,
                                           const std::stop_token& stop) {
  std::string input;
  for (const RegistrationPtr& responder : registry.all(Registration::Kind::MockResponder)) {
    if (input.empty()) input = dump_json(request_json(request));
    const std::optional<Json> reply = responder->plugin->try_invoke(
        {.handler = responder->handler, .purpose = "the mock responder", .input = input, .stop = stop});
    if (reply && !reply->is_null()) return reply_content(*reply);
  }
  return std::nullopt;
}

}  // namespace piso::plugins
