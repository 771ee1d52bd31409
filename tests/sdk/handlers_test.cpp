#include <piso/plugin.hpp>
#include <piso/test_host.hpp>

#include "support/catch.hpp"

namespace piso::sdk {
namespace {

/// Makes a plugin of a function.
template <void (*kSetUp)(Host)>
struct PluginOf {
  explicit PluginOf(Host host) { kSetUp(host); }

  static void load_into(TestHost& host) {
    static constexpr piso_plugin kEntry = detail::Instance<PluginOf>::entry("1", "-");
    host.load(kEntry);
  }
};

void returning_gate(Host host) {
  host.on<event::ToolCall>([](event::ToolCall&) { return Json{{"block", true}}; });
}

void copying_gate(Host host) {
  host.on<event::ToolCall>([](event::ToolCall call) { call.block("no"); });
}

void undecided_gate(Host host) {
  host.on<event::ToolCall>([](event::ToolCall& call) {
    call.block("no");
    return Json{{"block", false}};
  });
}

void boolean_gate(Host host) {
  host.on<event::ToolCall>([](event::ToolCall&) { return false; });
}

void tool_picker(Host host) {
  host.commands().add("pick", "-", [host](const CommandRun&) {
    if (host.ui().is_interactive()) host.tools().set_active({host.ui().select("?", host.tools().active()).value()});
  });
}

TEST_CASE("a gate's refusal counts in whatever way it is given") {
  TestHost host;
  const auto load = GENERATE(&PluginOf<returning_gate>::load_into, &PluginOf<copying_gate>::load_into,
                             &PluginOf<undecided_gate>::load_into);
  load(host);
  CHECK(host.emit("tool_call")["block"].boolean());
}

TEST_CASE("a gate whose verdict piso cannot read does not load") {
  TestHost host;
  CHECK_THROWS_WITH(PluginOf<boolean_gate>::load_into(host), has_text("must return a Json or nothing"));
}

TEST_CASE("the test host has a user once a dialog has an answer, remembers the tools, and knows the events") {
  TestHost host;
  PluginOf<tool_picker>::load_into(host);
  host.run_command("pick");
  CHECK(host.active_tools().size() == 4);
  host.answer("select", "read");
  host.run_command("pick");
  CHECK(host.active_tools() == std::vector<std::string>{"read"});
  CHECK_THROWS_WITH(host.emit("agent_ned"), has_text("no event"));
}

}  // namespace
}  // namespace piso::sdk
