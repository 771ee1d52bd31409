// Interrupts a long tool loop every few turns with a visible message that asks the model to check its direction.
#include <cstdint>
#include <string>

#include <piso/plugin.hpp>

namespace {

using namespace piso::sdk;

constexpr std::string_view kDefaults =
#include "embedded/cnife-agent-loop-reflection.json.inc"
    ;
constexpr std::string_view kConfigSchema =
#include "embedded/cnife-agent-loop-reflection.schema.json.inc"
    ;

class Reminder {
 public:
  explicit Reminder(Host host) : session_(host.session()) {
    read_config(host);
    host.on<event::SessionStart>([this](auto&) { turns_ = 0; });
    // Not `agent_start`, which a retry also sends.
    host.on<event::AgentSettled>([this](auto&) { turns_ = 0; });
    host.on<event::Input>([this](event::Input& input) {
      if (!input.from_plugin()) turns_ = 0;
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
  }

  void count(const event::TurnEnd& turn) {
    if (turn.stop_reason() == "error") return;  // It will be tried again.
    // A model that has finished must not be given another turn just to reflect.
    if (++turns_ < interval_ || turn.stop_reason() != "toolUse") return;
    session_.send_user_message(text_, Delivery::Steer);
    turns_ = -1;  // The turn that answers the reminder does not count.
  }

  Session session_;
  std::int64_t interval_ = 0;
  std::string text_;
  std::int64_t turns_ = 0;
};

}  // namespace

PISO_PLUGIN(Reminder, "1.0.0", "Asks the model to check its direction every few turns of a long tool loop")
