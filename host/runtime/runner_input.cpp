// How input reaches a run.
#include <algorithm>
#include <future>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/runner.hpp"
#include "runtime/runtime.hpp"

namespace piso {
namespace {

struct SlashCommand {
  std::string name;
  std::string arguments;
};

std::optional<SlashCommand> plugin_command_in(std::string_view text, const Extensions& extensions) {
  if (!text.starts_with('/')) return std::nullopt;
  const std::size_t end = std::min(text.find_first_of(" \t\r\n"), text.size());
  const std::string name(text.substr(1, end - 1));
  const std::vector<CommandInfo> commands = extensions.commands();
  if (std::ranges::find(commands, name, &CommandInfo::name) == commands.end()) return std::nullopt;
  return SlashCommand{name, std::string(trim(text.substr(end)))};
}

[[noreturn]] void refuse_while_running() {
  throw Error("the agent is already working: send the prompt with streamingBehavior steer or followUp");
}

}  // namespace

/// Null if a plugin has dealt with the prompt.
MessagePtr Runner::vet(Prompt prompt, const std::stop_token& stop) {
  MarkedText text = prompt.text.cleaned(sanitize_utf8);
  auto input = runtime_.bus().emit(event::Input{.source = prompt.source,
                                                .delivery = is_running() ? prompt.delivery : std::nullopt,
                                                .text = text.str(),
                                                .images = std::move(prompt.images)},
                                   stop);
  if (input.handled) return nullptr;
  text = text.revised(input.text, Origin::Plugin);
  const bool from_plugin = prompt.source == InputSource::Extension;
  if (auto expansion = from_plugin ? std::nullopt : runtime_.resources()->expand(text))
    text = expansion->cleaned(sanitize_utf8);
  UserMessage message{.content = {Text{text.str()}}, .plugin = prompt.plugin, .inserted = text.inserted()};
  message.content.insert(message.content.end(), input.images.begin(), input.images.end());
  return make_message(std::move(message));
}

Disposition Runner::submit(Prompt prompt, const std::stop_token& stop,
                           const std::function<void(Disposition)>& accepted) {
  const auto answer = [&](Disposition disposition) {
    if (accepted) accepted(disposition);
    return disposition;
  };
  if (const auto command = plugin_command_in(prompt.text.str(), runtime_.extensions())) {
    runtime_.extensions().run_command(command->name, command->arguments, stop);
    return answer(Disposition::Handled);
  }
  if (trim(prompt.text.str()).empty() && prompt.images.empty()) throw Error("the prompt is empty");
  const auto delivery = prompt.delivery;
  if (!delivery && is_running()) refuse_while_running();
  MessagePtr message = vet(std::move(prompt), stop);
  if (!message) return answer(Disposition::Handled);
  runtime_.models().connection();  // Without a usable model the prompt is refused, and so stays with its sender.

  std::unique_lock lock(mutex_);
  refuse_if_closed();
  if (running_) {
    if (!delivery) refuse_while_running();
    queue_.push(std::move(message), *delivery);
    lock.unlock();
    announce_queue();
    return answer(Disposition::Queued);
  }
  // The run is posted first, so that an abort which follows the answer reaches it, but it waits for the answer.
  running_ = true;
  std::promise<void> answered;
  scheduler_.post([this, message, go = answered.get_future().share()](const std::stop_token& run_stop) {
    go.wait();
    run({message}, run_stop);
  });
  lock.unlock();
  return answer(Disposition::Started);
}

Disposition Runner::enqueue(Prompt prompt, const std::stop_token& stop) {
  if (const auto command = plugin_command_in(prompt.text.str(), runtime_.extensions())) {
    throw Error("/{} is a plugin's command and cannot be queued: send it as a prompt", command->name);
  }
  const Delivery delivery = prompt.delivery.value_or(Delivery::Steer);
  MessagePtr message = vet(std::move(prompt), stop);
  if (!message) return Disposition::Handled;
  {
    const std::lock_guard lock(mutex_);
    refuse_if_closed();
    queue_.push(std::move(message), delivery);
  }
  announce_queue();
  return Disposition::Queued;
}

void Runner::send(Prompt prompt) { accept(std::move(prompt), true); }

void Runner::send(CustomMessage message, CustomDelivery delivery) {
  MessagePtr made = make_message(std::move(message));
  if (!delivery.next_prompt) return accept(Queued{std::move(made), delivery.during_run}, delivery.trigger_turn);
  const std::lock_guard lock(mutex_);
  refuse_if_closed();
  for_next_prompt_.push_back(std::move(made));
}

void Runner::accept(Sent sent, bool starts_run) {
  const auto session = runtime_.session();
  const std::lock_guard lock(mutex_);
  refuse_if_closed();
  if (!running_ && !starts_run) {
    return scheduler_.post([this, session, message = std::get<Queued>(sent).message](const std::stop_token& stop) {
      admit_message(message, *session, runtime_.bus(), stop);
    });
  }
  sent_.push_back(std::move(sent));
  if (!std::exchange(running_, true)) scheduler_.post([this](const std::stop_token& stop) { run({}, stop); });
}

void Runner::collect_sent(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  for (Sent& sent : std::exchange(sent_, {})) {
    if (auto* prompt = std::get_if<Prompt>(&sent)) {
      const Delivery delivery = prompt->delivery.value_or(Delivery::Steer);
      lock.unlock();
      sent = Queued{vet(std::move(*prompt), stop), delivery};
      lock.lock();
    }
    if (auto& [message, delivery] = std::get<Queued>(sent); message) queue_.push(std::move(message), delivery);
  }
}

Messages Runner::take_input(Delivery delivery, const std::stop_token& stop) {
  collect_sent(stop);
  if (stop.stop_requested()) return {};
  const auto settings = runtime_.settings();
  std::unique_lock lock(mutex_);
  Messages taken =
      queue_.take(delivery, delivery == Delivery::Steer ? settings->steering_mode : settings->follow_up_mode);
  lock.unlock();
  if (!taken.empty()) announce_queue();
  return taken;
}

Messages Runner::take_late_input(const std::stop_token& stop) {
  collect_sent(stop);
  const std::lock_guard lock(mutex_);
  return queue_.take_plugin_steers();
}

QueuedTexts Runner::queued() const {
  const std::lock_guard lock(mutex_);
  return queue_.texts();
}

WithdrawnTexts Runner::clear_queue() {
  std::unique_lock lock(mutex_);
  WithdrawnTexts texts = queue_.withdraw_user_messages();
  lock.unlock();
  announce_queue();
  return texts;
}

void Runner::announce_queue() {
  auto [steering, follow_up] = queued();
  runtime_.bus().emit(event::QueueUpdate{std::move(steering), std::move(follow_up)});
}

void Runner::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
}

void Runner::refuse_if_closed() const {
  if (closed_) throw Error("the session has ended");
}

}  // namespace piso
