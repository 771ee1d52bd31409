#include "agent/model_call.hpp"

#include <utility>

namespace piso {

ModelReply call_model(const TurnSetup& setup, Messages messages, const std::string& session_id, EventBus& bus,
                      const std::stop_token& stop) {
  ModelRequest request{.system_prompt = setup.system_prompt,
                       .messages = bus.emit(event::Context{std::move(messages)}, stop).messages,
                       .thinking = setup.thinking,
                       .max_tokens = setup.max_tokens,
                       .session_id = session_id,
                       .reply_schema = setup.reply_schema,
                       .forced_tool = setup.forced_tool};
  for (const ToolPtr& tool : setup.tools) request.tools.push_back(tool->spec());

  bool announced = false;
  const auto announce = [&] {
    if (std::exchange(announced, true)) return;
    const ModelInfo& model = setup.model->info();
    AssistantMessage blank{.api = model.api, .provider = model.provider, .model = model.id};
    bus.emit(event::MessageStart{make_message(std::move(blank))}, stop);
  };

  StreamObserver observer;
  observer.on_delta = [&](const StreamDelta& delta) {
    announce();
    bus.emit(event::MessageUpdate{delta}, stop);
  };
  if (setup.notice) observer.on_notice = [&](std::string_view text) { setup.notice(std::string(text)); };
  if (bus.is_handled<event::BeforeProviderRequest>()) {
    observer.on_request = [&](std::string& body) {
      body = bus.emit(event::BeforeProviderRequest{{std::move(body)}}, stop).payload.text;
    };
  }
  if (bus.is_handled<event::AfterProviderResponse>()) {
    observer.on_response = [&](int status, const auto& headers) {
      bus.emit(event::AfterProviderResponse{status, headers}, stop);
    };
  }
  if (bus.is_handled<event::ProviderStreamEvent>()) {
    observer.on_stream_event = [&](std::string_view data) {
      bus.emit(event::ProviderStreamEvent{std::string(data)}, stop);
    };
  }

  ModelReply reply = setup.model->complete(request, observer, stop);
  announce();
  return reply;
}

}  // namespace piso
