// A run takes the reflection lock and then goes in steps. Each step takes a payload from the backlog, has it reflected
// on, commits the result with the watermarks, and records the outcome in the status. The ledger says what is unread,
// and the narrowing how much of it to try after failures.
#include "reflection/run.hpp"

#include <algorithm>
#include <limits>
#include <thread>

#include "agent/status.hpp"
#include "memory/merge.hpp"
#include "memory/sync.hpp"
#include "reflection/adopt.hpp"
#include "reflection/ledger.hpp"
#include "reflection/narrowing.hpp"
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

void tidy_up(const Agent& agent) {
  prune(agent.payloads(), 50);
  prune(agent.reflector_logs(), 50);
  prune(agent / "cache", 1000);
  // In these, release 1.0 marked the conversations that had news.
  for (const char* marks : {"unreflected", "unindexed"}) remove_quietly(agent / marks);
}

Reach reach_of(const Host& host, const Settings& settings, const RunRequest& request) {
  return {request.is_automatic() && settings.model.empty() ? host.models().find("").provider : "",
          request.retries_refused};
}

/// Only a run after a session waits for another run to end, since no user is waiting for it.
std::optional<FileLock> lock_reflection(const Agent& agent, Occasion occasion, const std::stop_token& stop) {
  constexpr std::chrono::milliseconds kLockWait(50);  // As long as is_reflecting() may hold the lock.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(30);
  while (true) {
    std::optional<FileLock> lock = FileLock::try_acquire(agent.reflection_lock(), kLockWait);
    const bool may_wait = occasion == Occasion::AfterSession && std::chrono::steady_clock::now() < deadline;
    if (lock || !may_wait || stop.stop_requested()) return lock;
    std::this_thread::sleep_for(5 * kLockWait);
  }
}

std::string cause_of(const std::exception& error) { return one_line(redact_secrets(error.what()), 600); }

/// One run, under the reflection lock.
class Run {
 public:
  Run(Host host, const Agent& agent, const Settings& settings, const RunRequest& request, std::stop_token stop)
      : host_(host),
        agent_(agent),
        settings_(settings),
        request_(request),
        stop_(std::move(stop)),
        model_reference_(request.prefers_flag_model ? "" : settings.model) {}

  /// Reflects on one payload. There is no value if nothing within reach is left.
  std::optional<Outcome> take_step() {
    try {
      if (!ledger_) begin();
      // What was said meanwhile is left to the next automatic run.
      if (backlog_.empty() && !request_.is_automatic() && last_step_ms_ > 0) scan();
      return backlog_.empty() ? std::nullopt : std::optional(reflect_on_next_payload());
    } catch (const DirtyMemory& error) {
      return Outcome{Result::ParentDirty, error.what()};
    } catch (const Conflict& error) {
      return Outcome{Result::MergeConflict, error.what()};
    } catch (const std::exception& error) {
      return Outcome{Result::Failed, cause_of(error)};
    }
  }

  /// For a run that found nothing to read.
  Outcome explain_idleness() const {
    const std::int64_t waiting = ledger_->total().waiting_within({});
    if (waiting == 0) return {Result::NoPayload};
    return {Result::Waiting, fmt::format("{} left for another provider, or for `piso reflect`",
                                         counted(waiting, "message", "messages"))};
  }

  void record(const Outcome& outcome) const {
    const bool has_caught_up = outcome.is_success() || outcome.result == Result::Waiting;
    Status::update(agent_, [&](Status& status) {
      status.last_result = name_of(outcome.result);
      status.last_cause = outcome.detail;
      status.last_run_ms = now_ms();
      status.failures = has_caught_up ? 0 : earlier_failures_;
      status.next_try_ms = 0;
      // Trying these two again costs no tokens, and the user may mend them at once, so they bring no pause.
      if (!has_caught_up && outcome.result != Result::OverBudget && outcome.result != Result::ParentDirty) {
        status.back_off();
      }
      if (!has_caught_up || !request_.old_session.empty()) return;
      if (backlog_.empty()) status.clear_triggers(status_at_scan_, reach_.provider);
      status.clear_terminal_sessions(status_at_scan_, reach_.provider,
                                     [&](const std::string& key) { return !backlog_.has(key); });
    });
  }

 private:
  void begin() {
    earlier_failures_ = Status::read(agent_).failures;
    narrowing_ = Narrowing::from(read_record(narrowing_file()));
    {
      MemoryWriter memory(agent_);
      Worktree::sweep(agent_, memory);
      memory.require_clean();
    }
    reach_ = reach_of(host_, settings_, request_);
    scan();
    for (const std::string& reason : ledger_->skipped()) host_.ui().warn("Not reflected on: " + reason);
  }

  void scan() {
    status_at_scan_ = Status::read(agent_);
    ledger_.emplace(host_, agent_,
                    request_.old_session.empty() ? Conversations(agent_).all_keys()
                                                 : Strings{adopt_past(host_, agent_, request_.old_session)});
    rebuild_backlog();
  }

  /// Puts back what was taken from the backlog and not reflected on.
  void rebuild_backlog() {
    const bool is_after_session = request_.occasion == Occasion::AfterSession;
    backlog_ = ledger_->backlog(
        reach_, is_after_session ? status_at_scan_.terminal_keys(reach_.provider) : std::set<std::string>());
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
    last_step_ms_ = std::max(now_ms(), last_step_ms_ + 1);
    const std::string run = std::to_string(last_step_ms_);
    const Worktree worktree(agent_, run);
    const std::int64_t left_today = settings_.daily_tokens - status.spent_today();
    std::int64_t spent = 0;
    const auto spend = [&](std::int64_t tokens) {
      spent += tokens;
      Status::update(agent_, [&](Status& now) { now.spend(tokens); });
    };
    Reflector reflector(host_, agent_, settings_, worktree,
                        {host_.models().find(model_reference_), model_reference_, request_.instruction,
                         request_.is_automatic() ? left_today : 0, spend});

    const std::optional<std::int64_t> size = payload_size(reflector, left_today);
    if (!size) {
      return {Result::OverBudget,
              fmt::format("{} of today's {} tokens are spent; raise dailyTokens, or run `piso reflect`",
                          status.spent_today(), settings_.daily_tokens)};
    }
    const Attempt attempt = take_payload(reflector, *size);
    const Payload& payload = attempt.payload;
    if (payload.messages.empty()) return conclude(attempt, finalize_unchanged(agent_, payload));

    std::optional<Findings> findings;
    try {
      findings = reflector.run(run, payload);
    } catch (const piso::sdk::Error& error) {
      const bool was_cut_short = stop_.stop_requested() || (request_.is_automatic() && spent >= left_today);
      if (was_cut_short) throw;
      return note_failure(attempt, cause_of(error));
    }
    is_model_up_ = is_model_up_ || spent > 0;
    return conclude(attempt, finalize(agent_, settings_, worktree, payload, *findings));
  }

  /// The size of the next payload, in tokens. There is no value if today's budget has no room for one.
  std::optional<std::int64_t> payload_size(const Reflector& reflector, std::int64_t left_today) const {
    // A failure may have been a matter of size, so each halves the payload.
    const std::int64_t failures = std::max(earlier_failures_, narrowing_.failures_at(backlog_.head()));
    const std::int64_t most = reflector.payload_tokens();
    const std::int64_t size = std::min(most, std::max<std::int64_t>(most >> std::min<std::int64_t>(failures, 4), 2000));
    if (!request_.is_automatic()) return size;
    constexpr std::int64_t kUsualRequests = 3;
    const std::int64_t affordable = left_today / kUsualRequests - reflector.overhead_tokens();
    return affordable < 100 ? std::nullopt : std::optional(std::min(size, affordable));
  }

  struct Attempt {
    std::string head;  ///< Of the backlog, before the payload was taken.
    bool passes_over = false;
    Payload payload;
  };

  Attempt take_payload(const Reflector& reflector, std::int64_t size) {
    const Portion portion = narrowing_.next_portion(backlog_, is_model_up_);
    const auto estimate = [&](const PayloadMessage& message) { return reflector.tokens_of(message); };
    Attempt attempt{backlog_.head(), portion.passed_over > 0, backlog_.take(size, estimate, portion)};
    if (attempt.passes_over && attempt.payload.messages.empty()) {
      narrowing_.note_no_others();
      rebuild_backlog();
      return take_payload(reflector, size);
    }
    for (const auto& [key, progress] : attempt.payload.watermarks) Conversations(agent_).note_start(key);
    return attempt;
  }

  Outcome conclude(const Attempt& attempt, Outcome outcome) {
    if (!outcome.is_success()) return outcome;
    const Payload& payload = attempt.payload;
    ledger_->record(payload);
    earlier_failures_ = 0;
    if (attempt.passes_over) {
      rebuild_backlog();
    } else {
      narrowing_.note_success(attempt.head, backlog_.head(), payload);
      save_narrowing();
    }
    if (request_.old_session.empty()) {
      Status::update(agent_, [&](Status& status) { status.note_reflected(payload.steps, payload.watermarks); });
    }
    return outcome;
  }

  Outcome note_failure(const Attempt& attempt, std::string cause) {
    if (attempt.passes_over) {
      narrowing_.note_failure_of_others(attempt.payload);
    } else if (narrowing_.note_failure(attempt.head, attempt.payload, is_model_up_)) {
      cause += set_aside(attempt);
    }
    save_narrowing();
    return {Result::Failed, cause};
  }

  /// Returns what to add to the cause.
  std::string set_aside(const Attempt& attempt) {
    rebuild_backlog();
    if (backlog_.head() != attempt.head) return {};  // Its file has changed meanwhile.
    const Payload refusal = backlog_.refuse_next();
    finalize_unchanged(agent_, refusal);
    ledger_->record(refusal);
    const PayloadMessage& message = attempt.payload.messages.front();
    const std::string notice = fmt::format(
        "The model takes other messages but keeps refusing one of {} in session {}, so that one is set aside. "
        "`piso reflect --retry` tries it again.",
        local_time(message.said.time_ms), message.conversation);
    if (request_.is_automatic()) Status::update(agent_, [&](Status& status) { status.notice = notice; });
    return ". " + notice;
  }

  Path narrowing_file() const { return agent_ / "narrowing.json"; }

  void save_narrowing() const {
    const Json json = narrowing_.json();
    if (json.is_null()) {
      remove_quietly(narrowing_file());
    } else {
      write_record(narrowing_file(), json, Durability::Crash);
    }
  }

  Host host_;
  const Agent& agent_;
  const Settings& settings_;
  const RunRequest& request_;
  std::stop_token stop_;
  std::string model_reference_;
  Reach reach_;
  Status status_at_scan_;
  std::optional<Ledger> ledger_;
  Backlog backlog_;
  Narrowing narrowing_;
  bool is_model_up_ = false;  ///< It has answered a payload in this run.
  std::int64_t earlier_failures_ = 0;
  std::int64_t last_step_ms_ = 0;  ///< The time that names the files of the latest step. No two steps share one.
};

}  // namespace

bool run_reflection(Host host, const Agent& agent, const Settings& settings, const RunRequest& request,
                    const std::function<void(const Outcome&)>& report, const std::stop_token& stop) {
  const std::optional<FileLock> lock = lock_reflection(agent, request.occasion, stop);
  if (!lock) {
    report({Result::AlreadyActive, "another reflection is running"});
    return false;
  }
  if (request.occasion == Occasion::AfterSession) {
    // The run that this one waited for may have done its work, or failed.
    const Status status = Status::read(agent);
    const std::string provider = reach_of(host, settings, request).provider;
    if (now_ms() < status.next_try_ms || !has_ended_session(agent, status, provider)) return true;
  }

  Run run(host, agent, settings, request, stop);
  bool has_merged = false;
  Outcome last{Result::NoPayload};
  const int most_steps = request.is_automatic() ? kMaxAutomaticPayloads : std::numeric_limits<int>::max();
  for (int steps = 0; steps < most_steps && last.is_success() && !stop.stop_requested(); ++steps) {
    const std::optional<Outcome> outcome = run.take_step();
    const bool has_news = outcome || steps == 0;
    if (has_news) last = outcome ? *outcome : run.explain_idleness();
    run.record(last);
    if (has_news) report(last);
    has_merged = has_merged || last.result == Result::Merged;
    if (!outcome) break;
  }

  tidy_up(agent);
  try {
    if (has_merged && !stop.stop_requested() && !remote_url(agent).empty()) sync_memory(host, agent);
  } catch (const std::exception& error) {
    host.ui().warn(fmt::format("memory was not synced: {}", error.what()));
  }
  return last.is_success() && !stop.stop_requested();
}

}  // namespace sleeptime
