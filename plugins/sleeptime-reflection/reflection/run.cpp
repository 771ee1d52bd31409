#include "reflection/run.hpp"

#include <algorithm>
#include <limits>
#include <thread>

#include "agent/project.hpp"
#include "agent/status.hpp"
#include "memory/merge.hpp"
#include "memory/sync.hpp"
#include "reflection/trailers.hpp"
#include "support/secrets.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

constexpr int kMaxAutomaticPayloads = 3;

void prune(const Path& folder, std::size_t most_kept) {
  std::vector<Path> entries = entries_of(folder);
  std::ranges::sort(entries, std::greater());  // Runs are named by their time.
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (index >= most_kept || is_older_than(entries[index], std::chrono::days(30))) remove_quietly(entries[index]);
  }
}

/// Makes the part of a session file that no conversation covers a conversation of its own, and returns its key.
std::string adopt_past(const Host& host, const Agent& agent, const Conversations& conversations, const Path& file) {
  const piso::sdk::SessionSlice first = host.session().read(file.native(), 0, 1);
  if (first.items.empty()) fail("{} is no session, or an empty one", file.string());
  const Json& header = first.header;
  Conversation past = conversations.for_session(header["id"].string(), file);
  if (past.start > 0 && conversations.find(past.key)) {
    past.key += "-past";
    past.end = past.start;
  }
  past.start = 0;
  if (!conversations.find(past.key)) {
    past.projects = {{0, find_project(agent, header["cwd"].string()).key}};
    conversations.save(past);
  }
  conversations.unreflected().add(past.key);
  conversations.unindexed().add(past.key);
  return past.key;
}

/// The provider whose conversations a run may read. Empty stands for all.
std::string provider_of(const Host& host, const Settings& settings, const RunRequest& request) {
  return request.is_automatic() && settings.model.empty() ? host.models().find("").provider : "";
}

/// Nobody waits for a run after a session, so that one can wait for another run to end.
std::optional<FileLock> take_turn(const Agent& agent, Occasion occasion, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kInstant(50);  // As long as is_reflecting() may hold the lock.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(30);
  while (true) {
    std::optional<FileLock> lock = FileLock::try_acquire(agent.reflection_lock(), kInstant);
    const bool may_wait = occasion == Occasion::AfterSession && std::chrono::steady_clock::now() < deadline;
    if (lock || !may_wait || stop.stop_requested()) return lock;
    std::this_thread::sleep_for(5 * kInstant);
  }
}

/// One run, under the reflection lock.
class Run {
 public:
  Run(Host host, const Agent& agent, const Settings& settings, const RunRequest& request)
      : host_(host),
        agent_(agent),
        settings_(settings),
        request_(request),
        conversations_(agent),
        model_reference_(request.prefers_flag_model ? "" : settings.model) {}

  /// No value if the backlog is empty.
  std::optional<Outcome> take_step() {
    try {
      if (!backlog_) begin();
      // What was said meanwhile is left to the next automatic run.
      if (backlog_->empty() && !request_.is_automatic() && payloads_ > 0) scan();
      return backlog_->empty() ? std::nullopt : std::optional(reflect_on_next_payload());
    } catch (const DirtyMemory& error) {
      return Outcome{Result::ParentDirty, error.what()};
    } catch (const Conflict& error) {
      return Outcome{Result::MergeConflict, error.what()};
    } catch (const std::exception& error) {
      return Outcome{Result::Failed, one_line(redact_secrets(error.what()), 600)};
    }
  }

  void record(const Outcome& outcome) const {
    Status::update(agent_, [&](Status& status) {
      status.last_result = name_of(outcome.result);
      status.last_cause = outcome.detail;
      status.last_run_ms = now_ms();
      status.failures = outcome.is_success() ? 0 : earlier_failures_;
      status.next_try_ms = 0;
      // What the user can mend at once costs nothing to try again.
      if (!outcome.is_success() && outcome.result != Result::OverBudget && outcome.result != Result::ParentDirty) {
        status.back_off();
      }
      if (!outcome.is_success() || !request_.old_session.empty()) return;
      if (backlog_->empty()) clear_triggers(status);
      clear_terminal_sessions(status);
    });
  }

 private:
  void begin() {
    earlier_failures_ = Status::read(agent_).failures;
    {
      MemoryWriter memory(agent_);
      Worktree::sweep(agent_, memory);
      memory.require_clean();
    }
    provider_ = provider_of(host_, settings_, request_);
    scan();
  }

  void scan() {
    counts_at_scan_ = Status::read(agent_);
    const Strings keys = request_.old_session.empty()
                             ? conversations_.unreflected().keys()
                             : Strings{adopt_past(host_, agent_, conversations_, request_.old_session)};
    const bool is_after_session = request_.occasion == Occasion::AfterSession;
    backlog_.emplace(
        open_backlog(host_, agent_, keys, provider_,
                     is_after_session ? counts_at_scan_.terminal_keys(provider_) : std::set<std::string>()));
  }

  Outcome reflect_on_next_payload() {
    // Written first, so that a run that crashes is not started again and again.
    const Status status = Status::update(agent_, [](Status& begun) {
      begun.last_result = name_of(Result::Failed);
      begun.last_cause = "the run was killed or crashed";
      begun.last_run_ms = now_ms();
      begun.back_off();
      if (begun.failures == 1) begun.next_try_ms = 0;  // One kill says nothing about the next try.
    });
    last_run_ = std::max(now_ms(), last_run_ + 1);
    const std::string run = std::to_string(last_run_);
    const Worktree worktree(agent_, run);
    const std::int64_t left_today = settings_.daily_tokens - status.spent_today();
    const auto spend = [this](std::int64_t tokens) { Status::update(agent_, [&](Status& now) { now.spend(tokens); }); };
    Reflector reflector(host_, agent_, settings_, worktree,
                        {host_.models().find(model_reference_), model_reference_, request_.instruction,
                         request_.is_automatic() ? left_today : 0, spend});

    // A failure may have been a matter of size, so each halves the payload.
    std::int64_t size = reflector.payload_tokens();
    size = std::min(size, std::max<std::int64_t>(size >> std::min<std::int64_t>(earlier_failures_, 4), 2000));
    if (request_.is_automatic()) {
      constexpr std::int64_t kUsualRequests = 3;
      size = std::min(size, left_today / kUsualRequests - reflector.overhead_tokens());
      if (size < 100) {
        return {Result::OverBudget,
                fmt::format("{} of today's {} tokens are spent; raise dailyTokens, or run `piso reflect`",
                            status.spent_today(), settings_.daily_tokens)};
      }
    }

    const Payload payload =
        backlog_->take(size, [&](const PayloadMessage& message) { return reflector.tokens_of(message); });
    ++payloads_;
    for (const auto& [key, progress] : payload.watermarks) conversations_.note_start(key);
    Outcome outcome = payload.messages.empty()
                          ? finalize_unchanged(agent_, payload)
                          : finalize(agent_, settings_, worktree, payload, reflector.run(run, payload));
    if (outcome.is_success()) move_watermarks(payload);
    return outcome;
  }

  void move_watermarks(const Payload& payload) {
    for (const auto& [key, progress] : payload.watermarks) conversations_.note_success(key, progress.watermark);
    earlier_failures_ = 0;
    Status::update(agent_, [&](Status& status) {
      for (const auto& [provider, count] : payload.steps) {
        Status::Steps& steps = status.steps[provider];
        if (request_.old_session.empty()) steps.reflected = std::min(steps.reflected + count, steps.taken);
      }
      std::erase_if(status.compactions, [&](const auto& entry) {
        const auto moved = payload.watermarks.find(entry.first);
        return moved != payload.watermarks.end() && moved->second.watermark.position >= entry.second.position;
      });
    });
  }

  /// All that was counted before the scan has been read, or cannot be; either way it must not start another run.
  void clear_triggers(Status& status) const {
    const auto was_read = [&](const std::string& provider) { return provider_.empty() || provider == provider_; };
    for (const auto& [provider, earlier] : counts_at_scan_.steps) {
      Status::Steps& steps = status.steps[provider];
      if (was_read(provider)) steps.reflected = std::min(std::max(steps.reflected, earlier.taken), steps.taken);
    }
    std::erase_if(status.compactions, [&](const auto& entry) {
      const auto earlier = counts_at_scan_.compactions.find(entry.first);
      return was_read(entry.second.provider) && earlier != counts_at_scan_.compactions.end() &&
             earlier->second.position == entry.second.position;
    });
  }

  void clear_terminal_sessions(Status& status) const {
    for (const auto& [provider, earlier] : counts_at_scan_.terminal_sessions) {
      if (!provider_.empty() && provider != provider_) continue;
      Status::Lengths& lengths = status.terminal_sessions[provider];
      for (const auto& [key, length] : earlier) {
        if (lengths.contains(key) && lengths[key] == length && !backlog_->has(key)) lengths.erase(key);
      }
    }
  }

  Host host_;
  const Agent& agent_;
  const Settings& settings_;
  const RunRequest& request_;
  Conversations conversations_;
  std::string model_reference_;
  std::string provider_;
  std::optional<Backlog> backlog_;
  Status counts_at_scan_;
  std::int64_t earlier_failures_ = 0;
  std::int64_t last_run_ = 0;
  int payloads_ = 0;
};

}  // namespace

Backlog open_backlog(const Host& host, const Agent& agent, const Strings& keys, const std::string& provider,
                     const std::set<std::string>& first) {
  const Conversations conversations(agent);
  const CommittedWatermarks committed(open_memory(agent));
  // A session that is open may write more, and be killed before it says so.
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::days(1);
  Backlog backlog(session_reader(host), provider, first);
  for (const std::string& key : keys) {
    std::optional<Conversation> conversation = conversations.find(key);
    if (!conversation) continue;
    Watermark watermark = conversations.watermark(key);
    if (const Watermark later = committed.of(*conversation); later.serial > watermark.serial) {
      conversations.note_success(key, watermark = later);
    }
    try {
      if (backlog.add(*std::move(conversation), watermark)) conversations.unreflected().remove_if_older(key, long_ago);
    } catch (const piso::sdk::Error& error) {
      host.ui().warn(fmt::format("a conversation is left for later: {}", error.what()));
    }
  }
  return backlog;
}

bool run_reflection(Host host, const Agent& agent, const Settings& settings, const RunRequest& request,
                    const std::function<void(const Outcome&)>& report, const std::stop_token& stop) {
  const std::optional<FileLock> lock = take_turn(agent, request.occasion, stop);
  if (!lock) {
    report({Result::AlreadyActive, "another reflection is running"});
    return false;
  }

  if (request.occasion == Occasion::AfterSession) {
    // The run that this one waited for may have done its work, or failed.
    const Status status = Status::read(agent);
    if (now_ms() < status.next_try_ms || !has_ended_session(agent, status, provider_of(host, settings, request)))
      return true;
  }

  Run run(host, agent, settings, request);
  bool has_merged = false;
  Outcome last{Result::NoPayload};
  const int most_steps = request.is_automatic() ? kMaxAutomaticPayloads : std::numeric_limits<int>::max();
  for (int steps = 0; steps < most_steps && last.is_success() && !stop.stop_requested(); ++steps) {
    const std::optional<Outcome> outcome = run.take_step();
    run.record(last = outcome.value_or(last));
    if (outcome || steps == 0) report(last);
    has_merged = has_merged || last.result == Result::Merged;
    if (!outcome) break;
  }

  prune(agent.payloads(), 50);
  prune(agent.reflector_logs(), 50);
  prune(agent / "cache", 1000);
  try {
    if (has_merged && !stop.stop_requested() && !remote_url(agent).empty()) sync_memory(host, agent);
  } catch (const std::exception& error) {
    host.ui().warn(fmt::format("memory was not synced: {}", error.what()));
  }
  return last.is_success() && !stop.stop_requested();
}

}  // namespace sleeptime
