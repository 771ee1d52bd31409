// The transitions: what starts, replaces, rewinds, compacts or reloads a session. Each runs on the scheduler's thread.
#include <algorithm>

#include "base/error.hpp"
#include "runtime/runtime_state.hpp"
#include "runtime/system_prompt.hpp"

namespace piso {
namespace {

Entry required_entry(const Session& session, const std::string& id) {
  if (auto entry = session.entry(id)) return *entry;
  throw Error("the session has no entry {}", id);
}

bool is_user_message(const Entry& entry) { return entry.message && entry.message->as<UserMessage>() != nullptr; }

/// What lies on the current branch but not on the way to `target_id`.
Messages messages_left_behind(const Session& session, const std::string& target_id) {
  const std::vector<Entry> left = session.branch(session.leaf_id());
  const std::vector<Entry> target = session.branch(target_id);
  Messages messages;
  for (auto entry = std::ranges::mismatch(left, target, {}, &Entry::id, &Entry::id).in1; entry != left.end(); ++entry) {
    if (entry->message) messages.push_back(entry->message);
  }
  return messages;
}

}  // namespace

Path Runtime::State::session_folder() const {
  return process.options.get().session.persist ? session_store().folder_for(process.workspace.cwd) : Path();
}

void Runtime::State::load_resources_from(const ResourceOptions& wanted, const Warn& warn) {
  Resources resources = load_resources(process.workspace, configuration.get()->settings, wanted, warn);
  if (wanted.skills) add_plugin_guide(resources, process.tree);
  configuration.with([&](std::shared_ptr<const Configuration>& now) {
    now = std::make_shared<Configuration>(Configuration{now->settings, std::move(resources)});
  });
}

void Runtime::State::begin_session(SessionReason reason, const Path& previous_file, const std::stop_token& stop) {
  const Path& cwd = process.workspace.cwd;
  ResourceOptions wanted = process.options.get().resources;
  // Loaded first, so that a `session_start` handler sees the commands and the system prompt.
  std::vector<std::string> said;
  load_resources_from(wanted, [&](const std::string& line) {
    said.push_back(line);
    process.warn()(line);
  });
  process.bus.emit(event::SessionStart{reason, previous_file.string()}, stop);

  const auto added = process.bus.emit(
      event::ResourcesDiscover{cwd.string(), reason == SessionReason::Reload ? reason : SessionReason::Startup}, stop);
  if (added.skill_paths.empty() && added.prompt_paths.empty()) return;
  for (const std::string& path : added.skill_paths) wanted.skill_paths.push_back(resolve_path(path, cwd));
  for (const std::string& path : added.prompt_paths) wanted.template_paths.push_back(resolve_path(path, cwd));
  load_resources_from(wanted, [&](const std::string& line) {
    if (std::ranges::find(said, line) == said.end()) process.warn()(line);
  });
}

void Runtime::State::replace_session(std::shared_ptr<Session> next, SessionReason reason, const std::stop_token& stop) {
  // All that can fail comes first, so that a failure leaves the session as it was.
  std::optional<SessionModel> restored;
  if (reason == SessionReason::Resume && next->last_model()) restored = models.choose_for(*next, models.current());

  process.bus.emit(event::SessionShutdown{reason}, stop);
  const auto previous = current.get();
  const SessionModel previous_model = previous->model.get();
  // The model is the one thing that a new session takes over.
  current.exchange(std::make_shared<OpenSession>(std::move(next), restored.value_or(previous_model)));

  previous->control.close();
  for (const MessagePtr& message : previous->control.take_plugin_leftovers()) {
    previous->session->append_message(message);
  }
  auto [unsent, follow_ups] = runner.clear_queue(*previous);
  unsent.insert(unsent.end(), follow_ups.begin(), follow_ups.end());
  if (!unsent.empty()) process.ui.get()->return_prompts(unsent);
  std::erase_if(earlier_sessions, [](const auto& earlier) { return earlier.expired(); });
  earlier_sessions.push_back(previous->session);

  models.announce_restored(previous_model.info);
  process.bus.emit(event::SessionChanged{reason});
  begin_session(reason, previous->session->file(), stop);
}

std::shared_ptr<Session> Runtime::State::open_session_file(const Path& file) {
  std::vector<std::shared_ptr<Session>> held{session()};
  for (const auto& earlier : earlier_sessions) held.push_back(earlier.lock());
  for (const auto& candidate : held) {
    std::error_code unreadable;
    if (candidate && fs::equivalent(file, candidate->file(), unreadable)) return candidate;
  }
  const bool persist = process.options.get().session.persist;
  return persist ? Session::open(file, process.warn()) : Session::view(file, process.warn());
}

bool Runtime::new_session(const Path& parent_session) {
  return state_->change_session([&](const std::stop_token& stop) {
    if (bus().emit(event::SessionBeforeSwitch{SessionReason::New}, stop).cancel) return false;
    const SessionHeader header{.cwd = workspace().cwd, .parent_session = parent_session};
    const Path folder = state_->session_folder();
    state_->replace_session(folder.empty() ? Session::in_memory(header) : Session::create_in(folder, header, warn()),
                            SessionReason::New, stop);
    return true;
  });
}

bool Runtime::switch_session(const Path& file) {
  return state_->change_session([&](const std::stop_token& stop) {
    if (bus().emit(event::SessionBeforeSwitch{SessionReason::Resume, file.string()}, stop).cancel) return false;
    auto next = state_->open_session_file(file);
    const Path held_in = next->header().cwd;
    state_->replace_session(std::move(next), SessionReason::Resume, stop);
    if (!held_in.empty() && held_in != workspace().cwd) {
      warn()(fmt::format("this session began in {}; the tools now work in {}", held_in.string(),
                         workspace().cwd.string()));
    }
    return true;
  });
}

std::optional<MarkedText> Runtime::fork_before(const std::string& entry_id) {
  return state_->change_session([&](const std::stop_token& stop) -> std::optional<MarkedText> {
    const Entry entry = required_entry(*session(), entry_id);
    if (!is_user_message(entry)) throw Error("entry {} is not a user message", entry_id);
    if (bus().emit(event::SessionBeforeFork{entry_id, "before"}, stop).cancel) return std::nullopt;
    state_->replace_session(session()->fork(entry.parent_id, state_->session_folder(), workspace().cwd),
                            SessionReason::Fork, stop);
    return marked_text_of(*entry.message->as<UserMessage>());
  });
}

bool Runtime::clone() {
  return state_->change_session([&](const std::stop_token& stop) {
    const std::string leaf = session()->leaf_id();
    if (leaf.empty()) throw Error("the session is empty, so there is nothing to clone");
    if (bus().emit(event::SessionBeforeFork{leaf, "at"}, stop).cancel) return false;
    state_->replace_session(session()->fork(leaf, state_->session_folder(), workspace().cwd), SessionReason::Fork,
                            stop);
    return true;
  });
}

std::optional<MarkedText> Runtime::navigate(const std::string& entry_id,
                                            const std::optional<std::string>& summary_focus) {
  return state_->change_session([&](const std::stop_token& stop) -> std::optional<MarkedText> {
    const auto current = session();
    const Entry target = required_entry(*current, entry_id);
    const std::string old_leaf = current->leaf_id();
    const auto move = bus().emit(event::SessionBeforeTree{entry_id, old_leaf, summary_focus.has_value(),
                                                          messages_left_behind(*current, entry_id)},
                                 stop);
    if (move.cancel) return std::nullopt;

    Summary summary;
    if (summary_focus && move.summary) {
      summary.text = *move.summary;
    } else if (summary_focus && !move.messages_to_summarize.empty()) {
      summary = state_->runner.summarize_aside({.purpose = SummaryTask::Purpose::AbandonedBranch,
                                                .messages = move.messages_to_summarize,
                                                .focus = *summary_focus},
                                               stop);
    }
    current->move_leaf(is_user_message(target) ? target.parent_id : entry_id);
    if (!summary.text.empty()) current->append_branch_summary({summary.text, old_leaf}, summary.usage);
    bus().emit(event::SessionChanged{SessionReason::Tree});
    bus().emit(event::SessionTree{current->leaf_id(), old_leaf}, stop);
    return is_user_message(target) ? marked_text_of(*target.message->as<UserMessage>()) : MarkedText();
  });
}

CompactionResult Runtime::State::compact(const std::string& focus, const std::stop_token& stop) {
  auto result = runner.compact(*session(), CompactionReason::Manual, focus, stop);
  if (!result) throw Error("nothing to compact: the conversation is too short");
  session()->sync();
  return *result;
}

CompactionResult Runtime::compact(const std::string& focus) {
  return state_->interrupt_for([&](const std::stop_token& stop) { return state_->compact(focus, stop); });
}

void Runtime::request_compaction(std::string focus) {
  state_->scheduler.post(
      [this, focus = std::move(focus)](const std::stop_token& stop) { state_->compact(focus, stop); },
      Scheduler::When::BetweenTurns);
}

std::vector<std::string> Runtime::State::reload(const std::stop_token& stop) {
  if (is_closed) return {};
  std::vector<std::string> failures;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const Error& error) {
      failures.emplace_back(error.what());
    }
  };
  process.bus.emit(event::SessionShutdown{SessionReason::Reload}, stop);
  attempt([&] { replace_settings(load_settings(process.workspace, process.warn())); });
  models.disconnect();
  attempt([&] { std::ranges::move(process.extensions().reload(stop), std::back_inserter(failures)); });
  attempt([&] { models.refresh(); });
  process.bus.emit(event::Reloaded{});
  begin_session(SessionReason::Reload, {}, stop.stop_requested() ? std::stop_token() : stop);
  return failures;
}

std::vector<std::string> Runtime::reload() {
  return state_->scheduler.perform([this](const std::stop_token& stop) { return state_->reload(stop); },
                                   Scheduler::When::BetweenTurns);
}

void Runtime::request_reload() {
  state_->scheduler.post([this](const std::stop_token& stop) { std::ranges::for_each(state_->reload(stop), warn()); },
                         Scheduler::When::BetweenTurns);
}

}  // namespace piso
