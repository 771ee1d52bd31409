// A mode in which the model can only look, and answers with a plan. `--plan`, `/plan` and Ctrl+Alt+P turn it on.
#include <algorithm>

#include <piso/plugin.hpp>

using namespace piso::sdk;

class PlanMode {
 public:
  explicit PlanMode(Host host) : host_(host) {
    const auto toggle = [this](const CommandRun&) { set_planning(!usual_tools_); };
    host.commands().add("plan", "Turn plan mode on or off", toggle);
    host.commands().add_shortcut("ctrl+alt+p", "Turn plan mode on or off", toggle);
    host.commands().add_flag({.name = "plan", .description = "Start in plan mode"});

    host.on<event::SessionStart>([this](event::SessionStart& start) { restore(start.reason() == "startup"); });
    host.on<event::BeforeAgentStart>([this](event::BeforeAgentStart& start) {
      if (usual_tools_) start.add_message({"plan-mode", "Change nothing yet. Answer with a numbered plan.", false});
    });
    // The choice of tools is what the model sees. The gate holds even if another plugin changes that choice.
    host.on<event::ToolCall>([this](event::ToolCall& call) {
      if (usual_tools_ && std::ranges::count(looking_tools_, call.tool_name()) == 0) call.block("This is plan mode.");
    });
    host.on<event::AgentSettled>([this](event::AgentSettled& run) {
      if (!usual_tools_ || run.aborted() || !host_.ui().confirm("Carry out this plan?", "")) return;
      set_planning(false);
      host_.session().send_user_message("Carry out the plan.");
    });
  }

 private:
  /// The session keeps the mode, so that it outlasts a reload and a restart.
  void set_planning(bool is_on) {
    apply(is_on ? std::optional(usual_tools_.value_or(host_.tools().active())) : std::nullopt);
    host_.session().append_entry("plan-mode", usual_tools_);
  }

  void restore(bool is_startup) {
    const std::vector<Json> entries = host_.session().custom_entries("plan-mode");
    const Json saved = entries.empty() ? Json() : entries.back()["data"];
    apply(saved.is_array() ? std::optional(saved.strings()) : std::nullopt);
    if (is_startup && host_.commands().flag("plan")) set_planning(true);
  }

  void apply(std::optional<std::vector<std::string>> usual_tools) {
    if (usual_tools || usual_tools_) host_.tools().set_active(usual_tools ? looking_tools_ : *usual_tools_);
    usual_tools_ = std::move(usual_tools);
    host_.ui().set_styled_status("plan-mode", {{.text = usual_tools_ ? "plan mode" : "", .color = "warning"}});
  }

  Host host_;
  const std::vector<std::string> looking_tools_{"read", "grep", "find", "ls", "question"};
  std::optional<std::vector<std::string>> usual_tools_;  ///< Has a value while the mode is on.
};

PISO_PLUGIN(PlanMode, "1.0.0", "A read-only mode for making a plan")
