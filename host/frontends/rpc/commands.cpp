#include "frontends/rpc/commands.hpp"

#include <algorithm>

#include "core/message_json.hpp"
#include "frontends/rpc/handlers.hpp"

namespace piso::rpc {
namespace {

Prompt prompt_in(const Call& call, std::optional<Delivery> delivery) {
  Prompt prompt{MarkedText(call.text("message")), images_from_json(call["images"]), InputSource::Rpc, delivery};
  const auto is_empty = [](const Image& image) { return image.base64.empty() || image.mime_type.empty(); };
  if (prompt.images.size() != call["images"].size() || std::ranges::any_of(prompt.images, is_empty)) {
    throw Error(R"("images" must be a list of {{"type": "image", "data": ..., "mimeType": ...}})");
  }
  return prompt;
}

std::optional<Delivery> delivery_in(const Call& call) {
  const std::string behavior = call.optional_text("streamingBehavior");
  if (behavior.empty()) return std::nullopt;
  if (const auto delivery = kDeliveryNames.find(behavior)) return delivery;
  throw Error(R"("streamingBehavior" must be steer or followUp)");
}

void answer_with(Call& call, Disposition disposition) {
  call.succeed({{"disposition", kDispositionNames.name_of(disposition)}});
}

}  // namespace

void Commands::run(Call& call) {
  try {
    dispatch(call);
    call.succeed();
  } catch (const std::exception& error) {
    call.fail(error.what());
  }
}

void Commands::stop_for_good() {
  input_stop_.request_for_good();
  shell_stop_.request_for_good();
}

void Commands::dispatch(Call& call) {
  const std::string type = call.text("type");
  if (type == "prompt") return prompt(call);
  if (type == "steer") return enqueue(call, Delivery::Steer);
  if (type == "follow_up") return enqueue(call, Delivery::FollowUp);
  if (type == "abort") return abort();
  if (type == "bash") return bash(call);
  if (type == "abort_bash") return shell_stop_.request();
  for (const Handlers handlers : {settings_handlers(), session_handlers()}) {
    const auto found = std::ranges::find(handlers, type, &Handler::type);
    if (found != handlers.end()) return found->run(runtime_, call);
  }
  throw Error("Unknown command: {}", type);
}

void Commands::prompt(Call& call) {
  const auto answer = [&call](Disposition disposition) { answer_with(call, disposition); };
  answer(runtime_.submit(prompt_in(call, delivery_in(call)), input_stop_.token(), answer));
}

void Commands::enqueue(Call& call, Delivery delivery) {
  answer_with(call, runtime_.enqueue(prompt_in(call, delivery), input_stop_.token()));
}

void Commands::abort() {
  input_stop_.request();
  runtime_.abort_and_wait();
}

void Commands::bash(Call& call) {
  const std::string command = call.text("command");
  const bool excluded = !call["excludeFromContext"].is_null() && call.flag("excludeFromContext");
  const std::stop_token stop = shell_stop_.token();
  call.let_next_start();

  const auto report = [&call](std::string_view delta) { call.report("bash_execution_update", {{"delta", delta}}); };
  Json result = to_json(Message{runtime_.run_bash(command, excluded, report, stop)});
  for (const char* key : {"role", "command", "excludeFromContext", "timestamp"}) result.erase(key);
  call.succeed(result);
}

}  // namespace piso::rpc
