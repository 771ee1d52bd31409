#include <vector>

#include <piso/test_host.hpp>

#include "support/catch.hpp"

namespace {

using namespace piso::sdk;
using Turns = std::vector<int>;

struct ReminderHost : TestHost {
  explicit ReminderHost(const Json& config = {{"reminderTurnsInterval", 3}, {"reminderText", "PAUSE"}}) {
    configs["cnife-agent-loop-reflection"] = config;
    load(PISO_PLUGIN_FILE);
  }

  /// Which of the next `count` turns, from 1, are followed by a reminder.
  Turns work(int count, const char* stop_reason = "toolUse") {
    Turns reminded;
    for (int turn = 1; turn <= count; ++turn) {
      const std::size_t before = calls("send_message").size();
      emit("turn_end", {{"stopReason", stop_reason}});
      if (calls("send_message").size() > before) reminded.push_back(turn);
    }
    return reminded;
  }
};

TEST_CASE("by default it steers after ten turns, and does not count the turn that answers") {
  ReminderHost host(Json::object());
  CHECK(host.work(33) == Turns{10, 21, 32});
  const Json sent = host.calls("send_message").front();
  CHECK(sent["deliverAs"].string() == "steer");
  CHECK_THAT(sent["content"].string(), has_text("goal") && has_text("advisor"));
  for (const char* output : {"notify", "set_status", "set_widget"}) CHECK(host.calls(output).empty());
}

TEST_CASE("the default text is Chinese only after a Chinese prompt") {
  const auto [prompt, word] = GENERATE(table<const char*, const char*>({
      {"修复 src/parser.cpp 里的 bug", "目标"},
      {"Traceback (most recent call last):\n  File a.py, line 1\n这是什么错误？\n", "目标"},
      {"Why does the test print 你好 twice?", "goal"},
      {"設定ファイルを修正してください", "goal"},
      {"", "goal"},
  }));
  ReminderHost host(Json::object());
  host.emit("input", {{"source", "rpc"}, {"text", "你好"}});
  host.emit("input", {{"source", "rpc"}, {"text", prompt}});
  host.emit("input", {{"source", "extension"}, {"text", "继续"}});
  host.work(10);
  CHECK_THAT(host.texts("send_message", "content").at(0), has_text(word));
}

TEST_CASE("a retry neither counts nor restarts the count") {
  ReminderHost host;
  host.work(1);
  host.work(2, "error");
  host.emit("agent_start");
  CHECK(host.work(2) == Turns{2});
}

TEST_CASE("a reminder that is due waits for a turn that ends in a tool call") {
  ReminderHost host;
  CHECK(host.work(4, GENERATE("stop", "length", "aborted")).empty());
  CHECK(host.work(1) == Turns{1});
  CHECK(host.texts("send_message", "content") == std::vector<std::string>{"PAUSE"});
}

TEST_CASE("the user's input, a new run and another session each restart the count") {
  const auto [event, source] = GENERATE(table<const char*, const char*>(
      {{"input", "interactive"}, {"input", "rpc"}, {"agent_settled", ""}, {"session_start", ""}}));
  ReminderHost host;
  host.work(2);
  host.emit(event, {{"source", source}});
  CHECK(host.work(3) == Turns{3});
}

TEST_CASE("a plugin's input does not restart the count") {
  ReminderHost host;
  host.work(2);
  host.emit("input", {{"source", "extension"}});
  CHECK(host.work(1) == Turns{1});
}

TEST_CASE("a blank text is named, and the defaults are used") {
  ReminderHost host({{"reminderTurnsInterval", 2}, {"reminderText", " \n"}});
  CHECK_THAT(host.texts("notify", "message").at(0), has_text("cnife-agent-loop-reflection.json: reminderText"));
  CHECK(host.work(10) == Turns{10});
}

}  // namespace
