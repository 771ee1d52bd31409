#include "agent/loop.hpp"

#include <algorithm>
#include <future>

#include "agent/retry.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "host/agent/fakes.hpp"
#include "support/catch.hpp"

namespace piso::test {
namespace {

using Status = RunOutcome::Status;

struct LoopRig : LoopDriver, EventHandlers {
  LoopRig() { bus.set_handlers(this); }

  TurnSetup prepare_turn() override {
    return {.model = model, .tools = tools, .retry = {.base_delay = Millis(0)}, .compaction_threshold = 1'000'000};
  }
  bool compact(CompactionReason, const std::stop_token&) override { return ++compactions > 0; }
  bool wants(std::string_view) const override { return static_cast<bool>(handler); }
  void deliver(Event& event, const std::stop_token&) override { handler(event); }

  void add_tool(std::string name, LambdaTool::Body body) {
    tools.push_back(std::make_shared<LambdaTool>(std::move(name), std::move(body)));
  }
  RunOutcome run() { return run_loop({make_user_message("go")}, *this, *session, bus, stop.get_token()); }
  std::vector<std::string> stored_results() const {
    std::vector<std::string> texts;
    for (const MessagePtr& message : session->messages()) {
      if (message->as<ToolResultMessage>() != nullptr) texts.push_back(text_of(*message));
    }
    return texts;
  }

  std::shared_ptr<ScriptedModel> model = std::make_shared<ScriptedModel>();
  std::shared_ptr<Session> session = Session::in_memory({});
  Tools tools;
  EventBus bus;
  std::function<void(Event&)> handler;
  std::stop_source stop;
  int compactions = 0;
};

TEST_CASE_METHOD(LoopRig, "events come in pi's order") {
  add_tool("work", [](const auto&) { return ToolResult::text("worked"); });
  model->planned = {calls({{"a", "work"}})};
  std::vector<std::string> names;
  handler = [&](Event& event) { names.emplace_back(name_of(event)); };

  CHECK(run().status == Status::Finished);
  CHECK(join(names, " ") ==
        "agent_start turn_start message_start message_end context message_start message_end tool_execution_start "
        "tool_call tool_result tool_execution_end message_start message_end turn_end "
        "turn_start context message_start message_end turn_end agent_end");
}

TEST_CASE_METHOD(LoopRig, "a result is stored while its sibling runs, and both are reported in call order") {
  add_tool("slow", [&](const auto&) {
    while (stored_results().empty()) std::this_thread::yield();
    return ToolResult::text("slow");
  });
  add_tool("quick", [](const auto&) { return ToolResult::text("quick"); });
  model->planned = {calls({{"a", "slow"}, {"b", "quick"}})};
  std::vector<std::string> reported;
  const EventBus::Observation observation(bus, [&](const Event& event) {
    if (const auto* end = std::get_if<event::ToolExecutionEnd>(&event)) reported.push_back(end->call.name);
  });

  run();
  CHECK(stored_results() == std::vector<std::string>{"quick", "slow"});
  CHECK(reported == std::vector<std::string>{"slow", "quick"});
}

TEST_CASE_METHOD(LoopRig, "a call that may not run gets an error that says why") {
  add_tool("work", [](const auto&) { return ToolResult::text("it ran"); });
  const auto [call, cause] = GENERATE(table<ToolCall, std::string>({
      {{"a", "wrok"}, "no tool named wrok"},
      {{"a", "work", {R"({"n":"many"})"}}, "must be an integer"},
      {{.id = "a", .name = "work", .fault = "cut off"}, "cut off"},
      {{"refused", "work"}, "not today"},
  }));
  handler = [](Event& event) {
    auto* gate = std::get_if<event::ToolCallGate>(&event);
    if (gate != nullptr && gate->call.id == "refused") gate->refusal = "not today";
  };
  model->planned = {calls({call})};

  CHECK(run().status == Status::Finished);
  REQUIRE(stored_results().size() == 1);
  CHECK(contains(stored_results()[0], cause));
}

TEST_CASE_METHOD(LoopRig, "a gate sees the arguments that will run, and may replace them") {
  add_tool("work", [](const ToolInvocation& call) { return ToolResult::text(dump_json(call.arguments)); });
  handler = [](Event& event) {
    if (auto* gate = std::get_if<event::ToolCallGate>(&event)) {
      CHECK(gate->call.arguments.text == R"({"n":3})");
      gate->call.arguments = {R"({"n":4})"};
    }
  };
  model->planned = {calls({{"a", "work", {R"({"n":"3"})"}}})};
  run();
  CHECK(stored_results() == std::vector<std::string>{R"({"n":4})"});
}

TEST_CASE_METHOD(LoopRig, "an abort answers every call and asks the model no more") {
  add_tool("work", [](const auto&) { return ToolResult::text("it ran"); });
  handler = [&](Event& event) {
    if (std::holds_alternative<event::ToolCallGate>(event)) stop.request_stop();
  };
  model->planned = {calls({{"a", "work"}, {"b", "work"}})};

  CHECK(run().status == Status::Aborted);
  CHECK(model->requests.size() == 1);
  CHECK(std::ranges::count_if(stored_results(), [](const auto& text) { return contains(text, "stopped"); }) == 2);
}

TEST_CASE_METHOD(LoopRig, "retries are counted for each request, not for the run") {
  add_tool("work", [](const auto&) { return ToolResult::text("worked"); });
  const ModelReply busy = fails("busy", Remedy::Retry);
  model->planned = {busy, busy, busy, calls({{"a", "work"}}), busy, busy, busy, fails("still busy", Remedy::Retry)};

  const RunOutcome outcome = run();
  CHECK(outcome.status == Status::Failed);
  CHECK(outcome.error == "still busy");
  CHECK(model->requests.size() == 8);
}

TEST_CASE_METHOD(LoopRig, "an overflow gets one compaction") {
  model->planned = {fails("too long", Remedy::Compact), fails("too long", Remedy::Compact)};
  CHECK(contains(run().error, "context window"));
  CHECK(compactions == 1);
}

TEST_CASE("the wait doubles up to its cap, and a server may ask for longer") {
  const RetrySettings settings{.max_retries = 100, .base_delay = Millis(2000), .max_delay = Millis(60'000)};
  ModelReply busy = fails("busy", Remedy::Retry);
  CHECK(retry_delay(settings, busy, 1) == Millis(2000));
  CHECK(retry_delay(settings, busy, 3) == Millis(8000));
  CHECK(retry_delay(settings, busy, 100) == Millis(60'000));
  CHECK(!retry_delay(settings, busy, 101));
  busy.retry_after = Millis(7000);
  CHECK(retry_delay(settings, busy, 1) == Millis(7000));
  busy.retry_after = Millis(90'000);
  CHECK(retry_delay(settings, busy, 1) == Millis(90'000));
}

}  // namespace
}  // namespace piso::test
