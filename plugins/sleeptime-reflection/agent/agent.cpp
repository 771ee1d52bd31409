#include "agent/agent.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "support/text.hpp"

namespace sleeptime {
namespace {

constexpr std::string_view kDefaultSettings =
#include "embedded/sleeptime-reflection.json.inc"
    ;
constexpr std::string_view kSettingsSchema =
#include "embedded/sleeptime-reflection.schema.json.inc"
    ;
constexpr std::array kTriggerNames{"compaction-event", "step-count", "off"};

Trigger parse_trigger(const std::string& name, const std::string& place) {
  if (const auto trigger = find_trigger(name)) return *trigger;
  fail("{} must be compaction-event, step-count or off, not \"{}\"", place, name);
}

std::int64_t parse_steps(std::string_view text, const std::string& place) {
  std::int64_t steps = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, steps).ptr != end || steps < 1) {
    fail("{} must be a whole number above 0, not {}", place, text);
  }
  return steps;
}

/// Whether a broken settings file may have turned review on. A mistake elsewhere in it must not let changes in unseen.
bool may_ask_for_review(const Path& broken_file) try {
  const std::string text = decode_text(read_file(broken_file).value_or(""));
  return contains(text, "merge") && !contains(text, "\"auto\"");
} catch (const piso::sdk::Error&) {
  return true;
}

}  // namespace

Agent::Agent(const Path& agent_dir, std::string id)
    : id_(std::move(id)), folder_(agent_dir / "sleeptime/agents" / id_) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  if (id_.empty() || id_.size() > 100 || !std::ranges::all_of(id_, is_allowed)) {
    fail("\"{}\" cannot name an agent: use up to 100 letters, digits, - and _", id_);
  }
}

Agent Agent::of_flag(const Host& host) {
  return {host.info().agent_dir, host.commands().flag("agent").value_or(kDefaultAgent)};
}

const char* name_of(Trigger trigger) { return kTriggerNames.at(static_cast<std::size_t>(trigger)); }

std::optional<Trigger> find_trigger(std::string_view name) {
  const auto* found = std::ranges::find(kTriggerNames, name);
  return found == kTriggerNames.end() ? std::nullopt
                                      : std::optional(static_cast<Trigger>(found - kTriggerNames.begin()));
}

Settings Settings::read(const Host& host) {
  const piso::sdk::Config config =
      host.config("sleeptime-reflection", Json::parse(kDefaultSettings), Json::parse(kSettingsSchema));
  return {.trigger = parse_trigger(config["trigger"].string(), "trigger"),
          .step_count = config["stepCount"].integer(),
          .after_session = config["afterSession"].boolean(),
          .has_checks = config["checks"].boolean(),
          .daily_tokens = config["dailyTokens"].integer(),
          .model = config["model"].string(),
          .reviews_all = config.broken ? may_ask_for_review(config.path) : config["merge"] == "review",
          .has_shell = config["shell"].boolean(),
          .max_steps = static_cast<int>(config["maxSteps"].integer()),
          .timeout = std::chrono::milliseconds(static_cast<std::int64_t>(config["timeoutSeconds"].number() * 1000)),
          .broken_file = config.broken ? config.path : ""};
}

Settings Settings::of_agent(const Host& host, const Agent& agent) const {
  const std::string file = agent / "agent.json";
  const Json own = read_file(file) ? host.read_json_file(file)["reflection"] : Json();
  Settings settings = *this;
  if (!own["trigger"].is_null()) {
    settings.trigger = parse_trigger(own["trigger"].string(), file + ": reflection.trigger");
  }
  if (!own["stepCount"].is_null()) {
    settings.step_count = parse_steps(own["stepCount"].text(), file + ": reflection.stepCount");
  }
  return settings;
}

Json Settings::json() const {
  return {{"trigger", name_of(trigger)},
          {"stepCount", step_count},
          {"afterSession", after_session},
          {"checks", has_checks},
          {"dailyTokens", daily_tokens},
          {"model", model},
          {"merge", reviews_all ? "review" : "auto"},
          {"shell", has_shell},
          {"maxSteps", max_steps},
          {"timeoutSeconds", std::chrono::duration<double>(timeout).count()}};
}

void save_trigger(const Host& host, const Agent& agent, const Settings& shared,
                  const std::optional<std::string>& trigger, const std::optional<std::string>& steps) {
  const Path file = agent / "agent.json";
  const Json record = host.read_json_file(file.string());
  Json own = record["reflection"];
  if (trigger || own["trigger"].is_null()) {
    own = own.with("trigger", name_of(trigger ? parse_trigger(*trigger, "the trigger") : shared.trigger));
  }
  if (steps || own["stepCount"].is_null()) {
    own = own.with("stepCount", steps ? parse_steps(*steps, "the number of steps") : shared.step_count);
  }
  write_record(file, record.with("reflection", own));
}

}  // namespace sleeptime
