// A run, from its first input until it has settled.
#include "runtime/runner.hpp"

#include <utility>

#include "agent/compaction.hpp"
#include "base/error.hpp"
#include "base/utility.hpp"
#include "runtime/runtime.hpp"
#include "runtime/system_prompt.hpp"

namespace piso {
namespace {

void append_all(Messages& messages, const Messages& more) { messages.insert(messages.end(), more.begin(), more.end()); }

}  // namespace

void Runner::run(Messages input, const std::stop_token& stop) {
  const auto session = runtime_.session();
  std::optional<RunOutcome> outcome;
  // Handlers of `agent_end` may send more, and so may the user at the last moment.
  do {
    if (input.empty()) input = next_input(stop);
    if (!input.empty()) {
      if (!outcome) input = open_run(std::move(input), stop);
      outcome = run_loop(std::exchange(input, {}), *this, *session, runtime_.bus(), stop);
    }
    if (stop.stop_requested() || (outcome && outcome->status == RunOutcome::Status::Failed)) keep_only_news(stop);
  } while (!try_to_settle(outcome, stop.stop_requested()));
  if (!outcome) return;

  session->sync();
  if (outcome->status == RunOutcome::Status::Failed) runtime_.log().warn("a run failed");
  runtime_.bus().emit(event::AgentSettled{stop.stop_requested()}, stop.stop_requested() ? std::stop_token() : stop);
}

Messages Runner::next_input(const std::stop_token& stop) {
  Messages input = take_input(Delivery::Steer, stop);
  return input.empty() ? take_input(Delivery::FollowUp, stop) : input;
}

Messages Runner::open_run(Messages input, const std::stop_token& stop) {
  runtime_.models().record();
  const auto* prompt = input.front()->as<UserMessage>();
  if (prompt == nullptr) return input;

  event::BeforeAgentStart start{.prompt = text_of(prompt->content)};
  std::string standing;
  if (runtime_.bus().is_handled<event::BeforeAgentStart>()) {
    for (const Block& block : prompt->content) {
      if (const auto* image = std::get_if<Image>(&block)) start.images.push_back(*image);
    }
    start.system_prompt = standing = system_prompt();
    start = runtime_.bus().emit(std::move(start), stop);
  }
  {
    const std::lock_guard lock(mutex_);
    const bool replaces = !start.system_prompt.starts_with(standing);
    override_ = {start.system_prompt.substr(replaces ? 0 : standing.size()), replaces};
    append_all(input, std::exchange(for_next_prompt_, {}));
  }
  for (CustomMessage& message : start.messages) input.push_back(make_message(std::move(message)));
  // What was queued while idle joins the first request.
  if (input.front()->as<UserMessage>()->plugin.empty()) append_all(input, take_input(Delivery::Steer, stop));
  return input;
}

/// After an abort or a failure, a plugin's prompt would steer a run that is gone. Its custom messages are still news.
void Runner::keep_only_news(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  Messages left = queue_.take_plugin_messages();
  for (const Sent& sent : std::exchange(sent_, {})) {
    if (const auto* queued = std::get_if<Queued>(&sent)) left.push_back(queued->message);
  }
  lock.unlock();
  for (const MessagePtr& message : left) {
    if (message->as<CustomMessage>() != nullptr) admit_message(message, *runtime_.session(), runtime_.bus(), stop);
  }
}

bool Runner::try_to_settle(std::optional<RunOutcome>& outcome, bool give_up) {
  const std::lock_guard lock(mutex_);
  if (!give_up && !(queue_.empty() && sent_.empty())) return false;
  if (outcome && !abort_reason_.empty()) outcome = {RunOutcome::Status::Failed, abort_reason_, outcome->last_reply};
  if (outcome) last_outcome_ = *outcome;
  abort_reason_.clear();
  override_ = {};
  running_ = false;
  return true;
}

bool Runner::is_running() const {
  const std::lock_guard lock(mutex_);
  return running_;
}

RunOutcome Runner::last_outcome() const {
  const std::lock_guard lock(mutex_);
  return last_outcome_;
}

void Runner::abort(std::string reason) {
  {
    const std::lock_guard lock(mutex_);
    if (running_ && abort_reason_.empty()) abort_reason_ = std::move(reason);
  }
  scheduler_.stop_jobs();
}

std::string Runner::system_prompt() const { return compose_system_prompt(runtime_.tools().active()); }

std::string Runner::compose_system_prompt(const Tools& tools) const {
  std::string prompt = build_system_prompt(runtime_.options(), *runtime_.resources(), tools,
                                           runtime_.extensions().prompt_sections(), runtime_.workspace().cwd);
  const std::lock_guard lock(mutex_);
  return override_.replaces ? override_.text : std::move(prompt) + override_.text;
}

TurnSetup Runner::prepare_turn() {
  const auto settings = runtime_.settings();
  TurnSetup setup{.model = runtime_.models().connection(),
                  .tools = runtime_.tools().active(),
                  .thinking = runtime_.models().thinking(),
                  .retry = settings->retry,
                  .notice = runtime_.warn()};
  const ModelInfo& model = setup.model->info();
  setup.system_prompt = compose_system_prompt(setup.tools);
  setup.compaction_threshold = compaction_threshold(settings->compaction_for(model), model.context_window);
  return setup;
}

std::optional<RunOutcome> Runner::after_turn(const event::TurnEnd& /*turn*/, const std::stop_token& stop) {
  scheduler_.run_interjections(stop);
  return std::nullopt;
}

bool Runner::compact(CompactionReason reason, const std::stop_token& stop) {
  try {
    return compact_now(reason, {}, stop).has_value();
  } catch (const Error&) {
    return false;  // `compaction_end` has named the cause.
  }
}

std::optional<CompactionResult> Runner::compact_now(CompactionReason reason, const std::string& focus,
                                                    const std::stop_token& stop) {
  compacting_ = true;
  const ScopeExit done([this] { compacting_ = false; });
  const ModelInfo model = runtime_.models().required();
  const CompactionJob job{.reason = reason,
                          .focus = focus,
                          .keep_recent_tokens = runtime_.settings()->compaction_for(model).keep_recent_tokens,
                          .context_window = model.context_window,
                          .summarize = [&](const SummaryTask& task) { return summarize_aside(task, stop); }};
  return piso::compact(*runtime_.session(), runtime_.bus(), job, stop);
}

Summary Runner::summarize_aside(const SummaryTask& task, const std::stop_token& stop) {
  const auto model = runtime_.models().connect(runtime_.models().required());
  return summarize(*model, task, runtime_.settings()->retry, stop);
}

}  // namespace piso
