#include <atomic>
#include <optional>

#include "base/json.hpp"
#include "base/utility.hpp"
#include "frontends/console.hpp"
#include "frontends/event_stream.hpp"
#include "frontends/frontends.hpp"

namespace piso {
namespace {

/// Stops at the first run that does not finish, since the next prompt would build on it.
RunOutcome run_in_turn(Runtime& runtime, std::vector<Prompt>& prompts, const std::atomic<bool>& quitting,
                       const std::stop_token& stop) {
  RunOutcome outcome = runtime.wait_until_idle();
  for (Prompt& prompt : prompts) {
    if (quitting || stop.stop_requested()) break;
    prompt.delivery = Delivery::FollowUp;  // A plugin may have started a run of its own.
    const Disposition disposition = runtime.submit(std::move(prompt), stop);
    if (stop.stop_requested()) runtime.abort();
    outcome = runtime.wait_until_idle();
    if (disposition == Disposition::CommandFailed) outcome = {RunOutcome::Status::Failed};  // Its cause has been shown.
    if (outcome.status != RunOutcome::Status::Finished) break;
  }
  return outcome;
}

void print_answer(const RunOutcome& outcome) {
  const bool answered =
      outcome.status == RunOutcome::Status::Finished || outcome.status == RunOutcome::Status::Truncated;
  if (!answered || !outcome.last_reply) return;
  if (const std::string text = text_of(*outcome.last_reply); !text.empty()) print_out(text + '\n');
}

}  // namespace

int run_print(Runtime& runtime, std::vector<Prompt> prompts, const std::stop_token& stop) {
  std::optional<EventStream> stream;
  std::atomic<bool> quitting = false;
  const EventBus::Observation observation(runtime.bus(), [&](const Event& event) {
    print_trouble(event);
    if (std::holds_alternative<event::ShutdownRequested>(event)) quitting = true;
  });
  const std::stop_callback on_signal(stop, [&] { runtime.abort(); });
  // Last, so that the answer is out before a plugin waits for its background work.
  const ScopeExit shut_down([&] { runtime.shutdown(stop); });

  runtime.start([&] {
    if (runtime.options().mode != Mode::Json) return;
    stream.emplace(runtime.bus(), [&] {
      quitting = true;
      runtime.abort();
    });
    stream->write(to_json(runtime.session()->header()));
  });
  const RunOutcome outcome = run_in_turn(runtime, prompts, quitting, stop);

  if (stream && stream->broken()) throw Error("standard output was closed");
  if (!stream) print_answer(outcome);
  if (!outcome.error.empty()) print_notice(outcome.error);
  return outcome.status == RunOutcome::Status::Finished && runtime.session()->unsaved() == 0 ? 0 : 1;
}

}  // namespace piso
