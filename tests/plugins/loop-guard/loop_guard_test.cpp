#include <piso/test_host.hpp>

#include "support/catch.hpp"

namespace {

using namespace piso::sdk;

struct GuardHost : TestHost {
  explicit GuardHost(const Json& config = {}) {
    configs["loop-guard"] = config;
    load(PISO_PLUGIN_FILE);
  }

  void call(const Json& arguments, const std::string& result = "same", int duration_ms = 1) {
    emit("tool_execution_end", {{"toolCallId", "c"}, {"durationMs", duration_ms}});
    emit("turn_end", {{"message", {{"content", Json::array({tool_call_block("bash", arguments).with("id", "c")})}}},
                      {"toolResults", Json::array({{{"content", result}}})}});
  }
  void cycle(int length, int rounds, int duration_ms = 1) {
    for (int step = 0; step < length * rounds; ++step) call({{"step", step % length}}, "same", duration_ms);
  }
  std::size_t steers() const { return calls("send_user_message").size(); }
  std::size_t stops() const { return calls("abort").size(); }
};

TEST_CASE("a cycle gets one steer at its fourth round, and is stopped at its eighth") {
  const int length = GENERATE(1, 2, 3, 4, 5);
  GuardHost host;
  host.cycle(length, 3);
  CHECK(host.steers() == 0);
  host.cycle(length, 1);
  CHECK_THAT(host.texts("send_user_message").at(0), has_text(R"(bash {"step":0})"));
  host.cycle(length, 3);
  CHECK(host.stops() == 0);
  host.cycle(length, 1);
  CHECK(host.steers() == 1);
  CHECK_THAT(host.texts("abort", "reason").at(0), has_text("loop"));
}

TEST_CASE("a longer cycle, and polling whose result changes, are left alone") {
  GuardHost host;
  host.cycle(6, 10);
  for (int round = 0; round < 20; ++round) host.call({{"command", "status"}}, std::to_string(round));
  CHECK(host.steers() + host.stops() == 0);
}

TEST_CASE("polling with a sleep is left alone, in the same call or in one of its own") {
  GuardHost host;
  for (int round = 0; round < 20; ++round) host.call({{"command", "sleep 0.5; jobs"}}, "running", 510);
  for (int round = 0; round < 20; ++round) {
    host.call({{"command", "sleep $PAUSE"}}, "", 1000);
    host.call({{"command", "jobs"}}, "running");
  }
  CHECK(host.steers() + host.stops() == 0);
}

TEST_CASE("a call that only mentions sleep is no poll") {
  const auto [command, duration_ms] = GENERATE(table<const char*, int>({{"grep -r sleep src", 300}, {"sleep 0", 5}}));
  GuardHost host;
  for (int round = 0; round < 8; ++round) host.call({{"command", command}}, "same", duration_ms);
  CHECK(host.stops() == 1);
}

TEST_CASE("rounds that wait are never stopped") {
  GuardHost host;
  host.cycle(2, 30, 2600);
  CHECK(host.steers() == 1);
  CHECK(host.stops() == 0);
}

TEST_CASE("the user's input, or a change of course, starts the count again") {
  GuardHost host;
  host.cycle(1, 7);
  SECTION("input") { host.emit("input", {{"source", "rpc"}}); }
  SECTION("another call") { host.call({{"other", 1}}); }
  host.cycle(1, 7);
  CHECK(host.steers() == 2);
  CHECK(host.stops() == 0);
}

TEST_CASE("the thresholds come from the config, and the order of keys does not count") {
  GuardHost host({{"warnAfterRounds", 2}, {"stopAfterMoreRounds", 1}});
  host.call({{"a", 1}, {"b", 2}});
  host.call({{"b", 2}, {"a", 1}});
  CHECK(host.steers() == 1);
  host.call({{"a", 1}, {"b", 2}});
  CHECK(host.stops() == 1);
}

}  // namespace
