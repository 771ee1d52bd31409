// One run, from its first input until it has settled. It may enter the loop several times, since handlers of
// `agent_end` may send more, and so may the user at the last moment.
#include <utility>

#include "agent/compaction.hpp"
#include "base/error.hpp"
#include "base/utility.hpp"
#include "runtime/runner.hpp"

namespace piso {
namespace {

void append_all(Messages& messages, const Messages& more) { messages.insert(messages.end(), more.begin(), more.end()); }

std::vector<Image> images_in(const Message& message) {
  std::vector<Image> images;
  for (const Block& block : user_content_of(message)) {
    if (const auto* image = std::get_if<Image>(&block)) images.push_back(*image);
  }
  return images;
}

}  // namespace

class Runner::Run final : private LoopDriver {
 public:
  Run(Runner& runner, OpenSession& open)
      : runner_(runner), open_(open), bus_(runner.process_.bus), stop_(open.control.stop_token()) {}

  /// `settling_stop` is for the handlers of `agent_settled`, since an abort no longer reaches a run that is settling.
  void execute(Messages input, const std::stop_token& settling_stop) {
    std::optional<Messages> leftovers;
    while (!leftovers) {
      const bool has_thrown = !try_to_run(std::exchange(input, {}));
      leftovers = open_.control.try_to_settle(outcome_, has_thrown);
    }
    const ScopeExit end([this] { open_.control.end_run(); });
    store(*leftovers);
    if (!outcome_) return;

    open_.session->sync();
    if (outcome_->status == RunOutcome::Status::Failed) runner_.process_.log.warn("a run failed");
    const bool aborted = stop_.stop_requested();
    bus_.emit(event::AgentSettled{aborted}, aborted ? std::stop_token() : settling_stop);
  }

 private:
  /// Enters the loop once, if there is input for it. Returns false if that threw.
  bool try_to_run(Messages input) try {
    if (input.empty()) input = take_input(Delivery::Steer, stop_);
    if (input.empty()) input = take_input(Delivery::FollowUp, stop_);
    if (input.empty()) return true;
    if (!outcome_) input = open_with(std::move(input));
    outcome_ = run_loop(std::move(input), *this, *open_.session, bus_, stop_);
    if (outcome_->status == RunOutcome::Status::Failed) store(open_.control.take_plugin_leftovers());
    return true;
  } catch (const std::exception& error) {
    outcome_ = {RunOutcome::Status::Failed, error.what()};
    runner_.process_.warn()(error.what());
    return false;
  }

  /// Every run starts here, whoever began it. Returns the messages of its first request.
  Messages open_with(Messages input) {
    runner_.models_.record();
    const MessagePtr opening = input.front();
    std::vector<CustomMessage> added = ask_before_start(*opening);

    const auto* prompt = opening->as<UserMessage>();
    if (prompt != nullptr) append_all(input, open_.control.take_next_prompt_messages());
    for (CustomMessage& message : added) input.push_back(make_message(std::move(message)));
    if (prompt == nullptr || !prompt->plugin.empty()) return input;

    // What a stopped run left in the queue was sent before this prompt. What was queued while idle steers it.
    Messages messages = open_.control.take_left_behind();
    if (!messages.empty()) runner_.announce_queue(open_);
    append_all(messages, input);
    append_all(messages, take_input(Delivery::Steer, stop_));
    return messages;
  }

  std::vector<CustomMessage> ask_before_start(const Message& opening) {
    if (!bus_.is_handled<event::BeforeAgentStart>()) return {};
    const std::string standing = runner_.system_prompt(open_);
    auto start = bus_.emit(event::BeforeAgentStart{text_of(opening), images_in(opening), standing}, stop_);
    const bool replaces = !start.system_prompt.starts_with(standing);
    open_.control.set_prompt_override({start.system_prompt.substr(replaces ? 0 : standing.size()), replaces});
    return std::move(start.messages);
  }

  void store(const Messages& messages) {
    for (const MessagePtr& message : messages) store_and_announce(message, *open_.session, bus_, stop_);
  }

  /// Moves what plugins have sent into the queue, and their prompts through the `input` handlers on the way.
  void queue_sent_input() {
    for (RunControl::Sent& sent : open_.control.take_sent()) {
      if (auto* prompt = std::get_if<Prompt>(&sent)) {
        const Delivery delivery = prompt->delivery.value_or(Delivery::Steer);
        sent = RunControl::QueuedMessage{runner_.message_for(open_, std::move(*prompt), stop_), delivery};
      }
      auto& queued = std::get<RunControl::QueuedMessage>(sent);
      if (queued.message) open_.control.requeue(std::move(queued));
    }
  }

  // ---- LoopDriver

  TurnSetup prepare_turn() override {
    const auto configuration = runner_.configuration_.get();
    const Settings& settings = configuration->settings;
    TurnSetup setup{.model = runner_.models_.connection(),
                    .tools = runner_.tools_.active(),
                    .thinking = runner_.models_.thinking(),
                    .retry = settings.retry,
                    .notice = runner_.process_.warn()};
    const ModelInfo& model = setup.model->info();
    setup.system_prompt = runner_.compose_system_prompt(open_, setup.tools);
    setup.compaction_threshold = compaction_threshold(settings.compaction_for(model), model.context_window);
    return setup;
  }

  std::optional<RunOutcome> after_turn(const event::TurnEnd& /*turn*/, const std::stop_token& stop) override {
    runner_.scheduler_.run_jobs_between_turns(stop);
    return std::nullopt;
  }

  Messages take_input(Delivery delivery, const std::stop_token& /*stop*/) override {
    queue_sent_input();
    const auto configuration = runner_.configuration_.get();
    const Settings& settings = configuration->settings;
    Messages taken =
        open_.control.take(delivery, delivery == Delivery::Steer ? settings.steering_mode : settings.follow_up_mode);
    if (!taken.empty()) runner_.announce_queue(open_);
    return taken;
  }

  Messages take_late_input(const std::stop_token& /*stop*/) override {
    queue_sent_input();
    return open_.control.take_plugin_steers();
  }

  bool compact(CompactionReason reason, const std::stop_token& stop) override {
    try {
      return runner_.compact(*open_.session, reason, {}, stop).has_value();
    } catch (const Error&) {
      return false;  // `compaction_end` has named the cause.
    }
  }

  void set_waiting_to_retry(bool is_waiting) override { open_.control.set_waiting_to_retry(is_waiting); }

  Runner& runner_;
  OpenSession& open_;
  EventBus& bus_;
  const std::stop_token stop_;
  std::optional<RunOutcome> outcome_;  ///< How the loop ended when it last ran.
};

void Runner::start_run(const OpenSessionPtr& open, Messages input) {
  scheduler_.post(
      [this, open, input = std::move(input)](const std::stop_token& stop) { Run(*this, *open).execute(input, stop); });
}

}  // namespace piso
