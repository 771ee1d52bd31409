// How input reaches a run. The run itself is in run.cpp.
#include "runtime/runner.hpp"

#include <utility>

#include "agent/compaction.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "runtime/system_prompt.hpp"

namespace piso {

Disposition Runner::submit(const OpenSessionPtr& open, Prompt prompt, const std::stop_token& stop,
                           const std::function<void(Disposition)>& accepted) {
  const auto answer = [&](Disposition disposition) {
    if (accepted) accepted(disposition);
    return disposition;
  };
  if (trim(prompt.text.str()).empty() && prompt.images.empty()) throw Error("the prompt is empty");
  const auto delivery = prompt.delivery;
  open->control.require_room_for(delivery);
  const MessagePtr message = message_for(*open, std::move(prompt), stop);
  if (!message) return answer(Disposition::Handled);
  models_.connection();  // Without a usable model the prompt is refused, and so stays with its sender.

  if (open->control.admit(message, delivery, stop) == RunControl::Next::Nothing) {
    announce_queue(*open);
    return answer(Disposition::Queued);
  }
  // The answer comes before the run's first event. An abort that follows the answer finds the run in RunControl.
  const ScopeExit start([&] { start_run(open, {message}); });
  return answer(Disposition::Started);
}

Disposition Runner::enqueue(OpenSession& open, Prompt prompt, const std::stop_token& stop) {
  const Delivery delivery = prompt.delivery.value_or(Delivery::Steer);
  MessagePtr message = message_for(open, std::move(prompt), stop);
  if (!message) return Disposition::Handled;
  open.control.enqueue(std::move(message), delivery);
  announce_queue(open);
  return Disposition::Queued;
}

void Runner::send(const OpenSessionPtr& open, Prompt prompt) {
  if (open->control.send(std::move(prompt), true) == RunControl::Next::StartRun) start_run(open, {});
}

void Runner::send(const OpenSessionPtr& open, CustomMessage custom, CustomDelivery delivery) {
  const MessagePtr message = make_message(std::move(custom));
  if (delivery.next_prompt) return open->control.keep_for_next_prompt(message);
  const auto next = open->control.send(RunControl::QueuedMessage{message, delivery.during_run}, delivery.trigger_turn);
  if (next == RunControl::Next::StartRun) start_run(open, {});
  if (next != RunControl::Next::StoreMessage) return;
  scheduler_.post([this, open, message](const std::stop_token& stop) {
    if (open->control.is_closed()) {
      open->session->append_message(message);  // Whoever listens has gone on to another session.
    } else {
      store_and_announce(message, *open->session, process_.bus, stop);
    }
  });
}

WithdrawnTexts Runner::clear_queue(OpenSession& open) {
  WithdrawnTexts texts = open.control.withdraw_user_messages();
  announce_queue(open);
  return texts;
}

std::string Runner::system_prompt(const OpenSession& open) const {
  return compose_system_prompt(open, tools_.active());
}

std::optional<CompactionResult> Runner::compact(Session& session, CompactionReason reason, const std::string& focus,
                                                const std::stop_token& stop) {
  is_compacting_ = true;
  const ScopeExit done([this] { is_compacting_ = false; });
  const ModelInfo model = models_.required();
  const CompactionJob job{.reason = reason,
                          .focus = focus,
                          .keep_recent_tokens = configuration_.get()->settings.compaction_for(model).keep_recent_tokens,
                          .context_window = model.context_window,
                          .summarize = [&](const SummaryTask& task) { return summarize_aside(task, stop); }};
  return piso::compact(session, process_.bus, job, stop);
}

Summary Runner::summarize_aside(const SummaryTask& task, const std::stop_token& stop) {
  const auto model = models_.connect(models_.required());
  return summarize(*model, task, configuration_.get()->settings.retry, stop);
}

MessagePtr Runner::message_for(const OpenSession& open, Prompt prompt, const std::stop_token& stop) {
  MarkedText text = prompt.text.cleaned(sanitize_utf8);
  const bool joins_run = open.control.phase() == RunPhase::Running;
  const auto input = process_.bus.emit(event::Input{.source = prompt.source,
                                                    .delivery = joins_run ? prompt.delivery : std::nullopt,
                                                    .text = text.str(),
                                                    .images = std::move(prompt.images)},
                                       stop);
  if (input.handled) return nullptr;
  text = text.revised(input.text, Origin::Plugin);
  if (prompt.source != InputSource::Extension) {
    if (const auto expansion = configuration_.get()->resources.expand(text)) text = expansion->cleaned(sanitize_utf8);
  }
  if (prompt.check) prompt.check(text.str());
  UserMessage message{.content = {Text{text.str()}}, .plugin = prompt.plugin, .inserted = text.inserted()};
  message.content.insert(message.content.end(), input.images.begin(), input.images.end());
  return make_message(std::move(message));
}

void Runner::announce_queue(const OpenSession& open) {
  auto [steering, follow_up] = open.control.queued();
  process_.bus.emit(event::QueueUpdate{std::move(steering), std::move(follow_up)});
}

std::string Runner::compose_system_prompt(const OpenSession& open, const Tools& tools) const {
  const PromptOverride change = open.control.prompt_override();
  if (change.replaces) return change.text;
  return build_system_prompt(process_.options.get(), configuration_.get()->resources, tools,
                             process_.extensions().prompt_sections(), process_.workspace.cwd) +
         change.text;
}

}  // namespace piso
