// Interrupts a long tool loop every few turns with a visible message that asks the model to check its direction.
#include <cstdint>
#include <string>

#include <piso/plugin.hpp>

#include "language.hpp"

namespace {

using namespace piso::sdk;

constexpr std::string_view kDefaults =
#include "embedded/cnife-agent-loop-reflection.json.inc"
    ;
constexpr std::string_view kConfigSchema =
#include "embedded/cnife-agent-loop-reflection.schema.json.inc"
    ;
constexpr const char* kDefaultInEnglish =
    "You have been working for a while. Pause, and check your direction:\n\n"
    "1. What was the user's goal, and does this step still serve it?\n"
    "2. Which of your conclusions have evidence, and which are guesses? Is the next step the smallest that helps?\n"
    "3. If you are stuck, unsure or off course, ask `advisor` first.\n\n"
    "If the direction holds, say why in a sentence or two and go on. Answer in the user's language.";

class Reminder {
 public:
  explicit Reminder(Host host) : session_(host.session()) {
    read_config(host);
    host.on<event::SessionStart>([this](auto&) { turns_ = 0; });
    // Not `agent_start`, which a retry also sends.
    host.on<event::AgentSettled>([this](auto&) { turns_ = 0; });
    host.on<event::Input>([this](event::Input& input) {
      if (input.from_plugin()) return;
      turns_ = 0;
      user_writes_chinese_ = reminder::is_chinese(input.text());
    });
    host.on<event::TurnEnd>([this](event::TurnEnd& turn) { count(turn); });
  }

 private:
  void read_config(Host host) {
    const Json defaults = Json::parse(kDefaults);
    Config config = host.config("cnife-agent-loop-reflection", defaults, Json::parse(kConfigSchema));
    if (config["reminderText"].string().find_first_not_of(" \t\r\n") == std::string::npos) {
      host.ui().warn(config.path + ": reminderText must not be blank; using the defaults");
      config.values = defaults;
    }
    interval_ = config["reminderTurnsInterval"].integer(defaults["reminderTurnsInterval"].integer());
    text_ = config["reminderText"].string();
    is_edited_ = text_ != defaults["reminderText"].string();
  }

  void count(const event::TurnEnd& turn) {
    if (turn.stop_reason() == "error") return;  // It will be tried again.
    // A model that has finished must not be given another turn just to reflect.
    if (++turns_ < interval_ || turn.stop_reason() != "toolUse") return;
    session_.send_message({"reminder", is_edited_ || user_writes_chinese_ ? text_ : kDefaultInEnglish});
    turns_ = -1;  // The turn that answers the reminder does not count.
  }

  Session session_;
  std::int64_t interval_ = 0;
  std::string text_;
  bool is_edited_ = false;
  bool user_writes_chinese_ = false;
  std::int64_t turns_ = 0;
};

}  // namespace

PISO_PLUGIN(Reminder, "1.1.0", "Asks the model to check its direction every few turns of a long tool loop")
