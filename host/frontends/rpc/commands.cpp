#include "frontends/rpc/commands.hpp"

#include <algorithm>
#include <array>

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
  if (behavior != "steer" && behavior != "followUp") throw Error(R"("streamingBehavior" must be steer or followUp)");
  return behavior == "steer" ? Delivery::Steer : Delivery::FollowUp;
}

void answer_with(Call& call, Disposition disposition) {
  constexpr std::array kNames{"started", "queued", "handled"};
  call.succeed({{"disposition", kNames.at(static_cast<std::size_t>(disposition))}});
}

}  // namespace

std::stop_token Commands::Brake::token() {
  const std::scoped_lock lock(mutex_);
  return source_.get_token();
}

void Commands::Brake::pull(bool for_good) {
  const std::scoped_lock lock(mutex_);
  if (source_.request_stop() && !for_good) source_ = std::stop_source();
}

void Commands::run(Call& call) {
  try {
    dispatch(call);
    call.succeed();
  } catch (const std::exception& error) {
    call.fail(error.what());
  }
}

void Commands::stop_for_good() {
  input_.pull(true);
  shell_.pull(true);
}

void Commands::dispatch(Call& call) {
  const std::string type = call.text("type");
  if (type == "prompt") return prompt(call);
  if (type == "steer") return enqueue(call, Delivery::Steer);
  if (type == "follow_up") return enqueue(call, Delivery::FollowUp);
  if (type == "abort") return abort();
  if (type == "bash") return bash(call);
  if (type == "abort_bash") return shell_.pull();
  for (const Handlers handlers : {settings_handlers(), session_handlers()}) {
    const auto found = std::ranges::find(handlers, type, &Handler::type);
    if (found != handlers.end()) return found->run(runtime_, call);
  }
  throw Error("Unknown command: {}", type);
}

void Commands::prompt(Call& call) {
  const auto answer = [&call](Disposition disposition) { answer_with(call, disposition); };
  answer(runtime_.submit(prompt_in(call, delivery_in(call)), input_.token(), answer));
}

void Commands::enqueue(Call& call, Delivery delivery) {
  answer_with(call, runtime_.enqueue(prompt_in(call, delivery), input_.token()));
}

void Commands::abort() {
  input_.pull();
  runtime_.abort();
  runtime_.wait_until_idle();
}

void Commands::bash(Call& call) {
  const std::string command = call.text("command");
  const bool excluded = !call["excludeFromContext"].is_null() && call.flag("excludeFromContext");
  const std::stop_token stop = shell_.token();
  call.let_others_pass();

  const auto report = [&call](std::string_view delta) { call.report("bash_execution_update", {{"delta", delta}}); };
  Json result = to_json(Message{runtime_.run_bash(command, excluded, report, stop)});
  for (const char* key : {"role", "command", "excludeFromContext", "timestamp"}) result.erase(key);
  call.succeed(result);
}

}  // namespace piso::rpc
