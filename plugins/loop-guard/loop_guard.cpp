// Notices a loop: the same calls come round again and again with the same results. It steers the model once, with the
// evidence, and stops the run if that does not help.
//
// CallHistory finds the cycles, and LoopGuard decides after each turn what to do about one. A cycle that sleeps is left
// alone, and a slow one is never stopped, since both may be waiting for something.
#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include <piso/plugin.hpp>

namespace {

using namespace piso::sdk;

constexpr std::string_view kDefaults =
#include "embedded/loop-guard.json.inc"
    ;
constexpr std::string_view kConfigSchema =
#include "embedded/loop-guard.schema.json.inc"
    ;

struct Call {
  std::size_t fingerprint;  ///< Of its tool, arguments and result.
  std::string label;
  std::int64_t duration_ms;
  bool has_slept;
};

/// Returns a text that is equal for equal values, whatever the order of their keys.
std::string canonical(const Json& value) {
  if (!value.is_object()) return value.dump();
  std::vector<std::string> members;
  for (const auto& [key, member] : value.members()) members.push_back(Json(key).dump() + canonical(member));
  std::ranges::sort(members);
  std::string text;
  for (const std::string& member : members) text += member + ',';
  return '{' + text + '}';
}

std::string label_of(const Json& call) {
  std::string label = call["name"].string() + ' ' + call["arguments"].dump();
  std::size_t end = 200;
  if (label.size() <= end) return label;
  while ((label[end] & 0xC0) == 0x80) --end;
  return label.substr(0, end) + "…";
}

/// Whether a call says `sleep 2`, `sleep $pause` or `sleep(2)`, and has taken long enough to have done so.
bool has_slept(const Json& call, std::int64_t duration_ms) {
  constexpr std::int64_t kShortestSleepMs = 100;
  constexpr std::string_view kSleep = "sleep";
  if (duration_ms < kShortestSleepMs) return false;
  const std::string command = call["arguments"]["command"].string();
  for (std::size_t at = command.find(kSleep); at != std::string::npos; at = command.find(kSleep, at)) {
    at = command.find_first_not_of(" (\"'", at + kSleep.size());
    if (at != std::string::npos && command.find_first_of("0123456789.$", at) == at) return true;
  }
  return false;
}

/// The latest calls, and for each length of cycle, how long they have been repeating.
class CallHistory {
 public:
  explicit CallHistory(std::size_t max_length) : repeats_(max_length + 1) {}

  void add(Call call) {
    for (std::size_t length = 1; length < repeats_.size(); ++length) {
      const bool is_repeat = length <= calls_.size() && calls_[length - 1].fingerprint == call.fingerprint;
      repeats_[length] = is_repeat ? repeats_[length] + 1 : 0;
    }
    calls_.push_front(std::move(call));
    if (calls_.size() == repeats_.size()) calls_.pop_back();
  }

  std::size_t rounds(std::size_t length) const { return repeats_[length] / length + 1; }

  /// The length of the shortest cycle that has come round so often; 0 if there is none.
  std::size_t cycle_with(std::size_t least_rounds) const {
    for (std::size_t length = 1; length < repeats_.size(); ++length) {
      if (rounds(length) >= least_rounds) return length;
    }
    return 0;
  }

  /// Oldest first.
  std::vector<Call> last(std::size_t count) const {
    return {calls_.rend() - static_cast<std::ptrdiff_t>(count), calls_.rend()};
  }

 private:
  std::deque<Call> calls_;            ///< Newest first.
  std::vector<std::size_t> repeats_;  ///< At n: how many calls in a row have equalled the one n calls earlier.
};

class LoopGuard {
 public:
  explicit LoopGuard(Host host)
      : session_(host.session()),
        config_(host.config("loop-guard", Json::parse(kDefaults), Json::parse(kConfigSchema))),
        history_(setting("maxCycleLength")) {
    host.on<event::AgentSettled>([this](auto&) { start_over(); });
    host.on<event::Input>([this](event::Input& input) {
      if (!input.from_plugin()) start_over();
    });
    host.on<event::ToolExecutionEnd>(
        [this](event::ToolExecutionEnd& end) { durations_[end.call_id()] = end.duration_ms(); });
    host.on<event::TurnEnd>([this](event::TurnEnd& turn) {
      if (record(turn)) warn_or_stop();
    });
  }

 private:
  std::size_t setting(const char* key) const { return static_cast<std::size_t>(config_[key].integer()); }

  void start_over() {
    history_ = CallHistory(setting("maxCycleLength"));
    warned_at_ = 0;
  }

  /// Returns whether the turn had any calls.
  bool record(const event::TurnEnd& turn) {
    const std::vector<Json> calls = tool_calls_of(turn.message()["content"]);
    const std::vector<Json> results = turn.tool_results();
    for (std::size_t index = 0; index < std::min(calls.size(), results.size()); ++index) {
      const Json& call = calls[index];
      // Asking for advice, as the reminder suggests, must not hide a loop.
      if (call["name"] == "advisor") continue;
      const std::string all = call["name"].dump() + canonical(call["arguments"]) + results[index]["content"].dump();
      const std::int64_t duration_ms = durations_[call["id"].string()];
      history_.add({std::hash<std::string>()(all), label_of(call), duration_ms, has_slept(call, duration_ms)});
    }
    durations_.clear();
    return !results.empty();
  }

  void warn_or_stop() {
    const std::size_t length = history_.cycle_with(setting("warnAfterRounds"));
    if (length != cycle_length_) warned_at_ = 0;
    cycle_length_ = length;
    if (length == 0 || std::ranges::any_of(history_.last(length), &Call::has_slept)) return;
    const std::size_t rounds = history_.rounds(length);
    std::string evidence;
    std::int64_t round_ms = 0;
    for (const Call& call : history_.last(length)) {
      evidence += "\n- " + call.label;
      round_ms += call.duration_ms;
    }

    if (warned_at_ == 0 || rounds < warned_at_) {
      warned_at_ = rounds;
      session_.send_user_message(
          "You are in a loop. This came round " + std::to_string(rounds) +
          " times, with the same arguments and the same results:" + evidence +
          "\nRepeating it will not change the result. Try another way, or tell the user what blocks you.");
      return;
    }
    const bool is_waiting = static_cast<double>(round_ms) > 1000 * config_["patientAboveSeconds"].number();
    const std::size_t more_rounds = setting("stopAfterMoreRounds");
    if (more_rounds == 0 || is_waiting || rounds < warned_at_ + more_rounds) return;
    session_.abort("loop-guard stopped the run: it was a loop, with " + std::to_string(rounds) + " equal rounds of " +
                   history_.last(length).front().label + (length > 1 ? " and more" : ""));
  }

  Session session_;
  Config config_;
  CallHistory history_;
  std::map<std::string, std::int64_t> durations_;  ///< Of this turn's calls, by id.
  std::size_t cycle_length_ = 0;
  std::size_t warned_at_ = 0;  ///< The round of the warning; 0 if this cycle has had none.
};

}  // namespace

PISO_PLUGIN(LoopGuard, "1.1.0", "Warns of, and then stops, a run that repeats the same calls with the same results")
