// Interrupts a long tool loop every few turns with a visible message that asks the model to check its direction.
#include <cstdint>
#include <string>

#include <piso/plugin.hpp>

namespace {

using namespace piso::sdk;

constexpr int kDefaultInterval = 10;
constexpr const char* kDefaultText =
    "你已经连续工作了一段时间，先停一下，检查方向：\n\n"
    "1. 用户最初的目标是什么？手头这一步还在为它服务吗？\n"
    "2. 哪些结论有证据，哪些还只是猜测？下一步是不是能推进目标的最小动作？\n"
    "3. 你是否卡住了、拿不准，或者已经偏离？如果是，先调用 `advisor` 听取建议。\n\n"
    "如果方向没有问题，用一两句话说明理由，然后接着做。请用用户所用的语言回答。";

constexpr const char* kConfigSchema = R"({"type": "object", "properties": {
    "reminderTurnsInterval": {"type": "integer", "minimum": 1}, "reminderText": {"type": "string"}}})";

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
    const Config config =
        host.config("cnife-agent-loop-reflection", {{"reminderTurnsInterval", interval_}, {"reminderText", text_}},
                    Json::parse(kConfigSchema));
    if (config["reminderText"].string().find_first_not_of(" \t\r\n") == std::string::npos) {
      host.ui().warn(config.path + ": reminderText must not be blank; using the defaults");
      return;
    }
    interval_ = config["reminderTurnsInterval"].integer(kDefaultInterval);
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
  std::int64_t interval_ = kDefaultInterval;
  std::string text_ = kDefaultText;
  std::int64_t turns_ = 0;
};

}  // namespace

PISO_PLUGIN(Reminder, "1.0.0", "Asks the model to check its direction every few turns of a long tool loop")
