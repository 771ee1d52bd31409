#include <algorithm>
#include <future>

#include "base/error.hpp"
#include "host/runtime/runtime_rig.hpp"
#include "support/catch.hpp"
#include "support/checkpoint.hpp"

namespace piso::test {
namespace {

CustomMessage note(const std::string& text) { return {"note", {Text{text}}}; }

Strings only(Strings heard, const Strings& wanted) {
  std::erase_if(heard, [&](const std::string& name) { return std::ranges::count(wanted, name) == 0; });
  return heard;
}

TEST_CASE_METHOD(RuntimeRig, "a prompt that comes while a run winds down opens the next, once that one has settled") {
  Checkpoint winding_down;
  Checkpoint second_prompt;
  plugins.on(GENERATE("agent_end", "agent_settled"), [&] { winding_down.pass(); });
  submit("one");
  server.requests(1);
  runtime->abort();
  winding_down.wait_until_reached();

  plugins.on("input", [&] { second_prompt.pass(); });
  auto disposition = std::async(std::launch::async, [&] { return submit("two"); });
  second_prompt.wait_until_reached();
  second_prompt.open();
  server.allow_all();
  winding_down.open();

  CHECK(disposition.get() == Disposition::Started);
  runtime->wait_until_idle();
  CHECK(server.requests().back().prompts == Strings{"one", "two"});
  CHECK(only(plugins.heard.get(), {"before_agent_start", "agent_settled"}) ==
        Strings{"before_agent_start", "agent_settled", "before_agent_start", "agent_settled"});
}

TEST_CASE_METHOD(RuntimeRig, "a prompt that comes as a run finishes joins it") {
  Checkpoint finishing;
  plugins.on("agent_end", [&] { finishing.pass(); });
  server.allow_all();
  submit("one");
  finishing.wait_until_reached();
  CHECK(submit("two") == Disposition::Queued);
  finishing.open();
  runtime->wait_until_idle();
  CHECK(server.requests().back().prompts == Strings{"one", "two"});
  CHECK(only(plugins.heard.get(), {"agent_settled"}).size() == 1);
}

TEST_CASE_METHOD(RuntimeRig, "what an aborted run left in the queue goes before the next prompt") {
  submit("one");
  server.requests(1);
  submit("two", Delivery::FollowUp);
  runtime->abort_and_wait();
  run("three");
  CHECK(server.requests().back().prompts == Strings{"one", "two", "three"});
}

TEST_CASE_METHOD(RuntimeRig, "a new session gets nothing that waited in the old one") {
  submit("one");
  server.requests(1);
  submit("queued");
  runtime->send(note("for the next prompt"), {.next_prompt = true});
  runtime->send(note("for this run"), {});
  const auto old = runtime->session();
  REQUIRE(runtime->new_session());
  run("two");
  CHECK(server.requests().back().prompts == Strings{"two"});
  CHECK(ui->returned.get() == Strings{"queued"});
  CHECK(prompts_in(old->messages()) == Strings{"one", "for this run"});
}

TEST_CASE_METHOD(RuntimeRig, "a prompt that comes during a change of session goes to the new one") {
  Checkpoint leaving;
  run("one");
  plugins.on("session_shutdown", [&] { leaving.pass(); });
  auto changed = std::async(std::launch::async, [&] { return runtime->new_session(); });
  leaving.wait_until_reached();
  auto disposition = std::async(std::launch::async, [&] { return submit("two"); });
  leaving.open();
  CHECK(changed.get());
  CHECK(disposition.get() == Disposition::Started);
  runtime->wait_until_idle();
  CHECK(prompts_in(runtime->session()->messages()) == Strings{"two"});
}

TEST_CASE_METHOD(RuntimeRig, "a change of session that fails leaves the session as it was") {
  run("one");
  CHECK_THROWS_AS(runtime->switch_session(home.dir / "missing.jsonl"), Error);
  run("two");
  CHECK(server.requests().back().prompts == Strings{"one", "two"});
  CHECK(only(plugins.heard.get(), {"session_shutdown"}).empty());
}

TEST_CASE_METHOD(RuntimeRig, "a resumed session gets its own provider back, and that keeps its own key") {
  select("b");
  run("one");
  const Path held_with_b = runtime->session()->file();
  runtime->new_session();
  select("a");
  runtime->switch_session(held_with_b);
  run("two");
  CHECK(server.requests().back().provider == "b");
  CHECK(key_of("a") == "of-the-flag");
  CHECK(key_of("b") == "of-b");
}

TEST_CASE_METHOD(RuntimeRig, "a run that a plugin starts passes the same hooks as the user's") {
  const Strings hooks{"before_agent_start", "agent_start", "agent_end", "agent_settled"};
  server.allow_all();
  if (GENERATE(true, false)) {
    runtime->send(note("wake up"), {.trigger_turn = true});
  } else {
    runtime->send(Prompt{.text = MarkedText("wake up"), .source = InputSource::Extension, .plugin = "waker"});
  }
  runtime->wait_until_idle();
  CHECK(only(plugins.heard.get(), hooks) == hooks);
  CHECK(server.requests().back().prompts == Strings{"wake up"});
}

TEST_CASE_METHOD(RuntimeRig, "an exception outside the loop fails the run and leaves the runtime idle") {
  plugins.on("before_agent_start", [] { throw Error("out of luck"); });
  run("one");
  CHECK(runtime->is_idle());
  CHECK(runtime->last_outcome().error == "out of luck");
  plugins.on("before_agent_start", {});
  run("two");
  CHECK(runtime->last_outcome().status == RunOutcome::Status::Finished);
}

TEST_CASE_METHOD(RuntimeRig, "a reload comes between two turns, and the run goes on with the new settings") {
  submit("one");
  server.requests(1);
  submit("two");
  submit("three");
  home.user_file("settings.json", R"({"steeringMode": "all"})");
  runtime->request_reload();
  server.allow_all();
  runtime->wait_until_idle();
  CHECK(server.requests().size() == 2);
  CHECK(only(plugins.heard.get(), {"turn_start", "turn_end", "session_shutdown"}) ==
        Strings{"turn_start", "turn_end", "session_shutdown", "turn_start", "turn_end"});
}

TEST_CASE_METHOD(RuntimeRig, "after a shutdown all input is refused") {
  submit("one");
  runtime->shutdown({});
  CHECK_THROWS_WITH(submit("two"), has_text("has ended"));
  CHECK_THROWS_AS(runtime->new_session(), Error);
}

}  // namespace
}  // namespace piso::test
