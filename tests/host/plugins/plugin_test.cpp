#include "host/plugins/plugin_rig.hpp"
#include "support/catch.hpp"

namespace piso::plugins::test {
namespace {

TEST_CASE_METHOD(PluginRig, "a change that is asked for while loading is made at activation, or never") {
  code->handlers["init"] = [](const Caller& call) {
    call("change", "");
    call("look", "");
  };
  plugin->open();
  plugin->start();
  CHECK(owner->calls.get() == Strings{"look"});

  const bool succeeds = GENERATE(true, false);
  if (!succeeds) plugin->begin_closing();
  plugin->activate();
  CHECK(plugin->state() == (succeeds ? Plugin::State::Active : Plugin::State::Closed));
  CHECK(owner->calls.get() == (succeeds ? Strings{"look", "change"} : Strings{"look"}));
}

TEST_CASE_METHOD(PluginRig, "one handler runs at a time") {
  code->handlers["first"] = [&](const Caller& call) {
    busy.pass();
    call("first", "");
  };
  code->handlers["second"] = [](const Caller& call) { call("second", ""); };
  activate();
  auto first = begin("first", HandlerRole::Command);
  busy.wait_until_reached();
  auto second = begin("second");
  wait_for_watch();
  busy.open();
  first.get();
  second.get();
  CHECK(owner->calls.get() == Strings{"first", "second"});
}

TEST_CASE_METHOD(PluginRig, "a method that blocks lets other handlers run, and its time does not count") {
  code->handlers["first"] = [](const Caller& call) { call("block", ""); };
  code->handlers["second"] = [](const Caller& call) { call("second", ""); };
  activate();
  auto first = begin("first");
  owner->blocked.wait_until_reached();
  invoke("second");
  advance(2 * kTimeLimit);
  owner->blocked.open();
  first.get();
  CHECK(owner->calls.get() == Strings{"block", "second"});
  CHECK(owner->reports.get().empty());
}

TEST_CASE_METHOD(PluginRig, "a handler can give up the lock, and need not take it back") {
  const bool takes_it_back = GENERATE(true, false);
  code->handlers["first"] = [&](const Caller& call) {
    call("release_lock", "");
    busy.pass();
    if (takes_it_back) call("acquire_lock", "");
  };
  code->handlers["second"] = [](const Caller& call) { call("second", ""); };
  activate();
  auto first = begin("first", HandlerRole::Tool);
  busy.wait_until_reached();
  invoke("second");
  busy.open();
  first.get();
  invoke("second");
  CHECK(owner->calls.get() == Strings{"second", "second"});
}

TEST_CASE_METHOD(PluginRig, "an event waits for a busy command only until the limit, and only once") {
  code->handlers["command"] = [&](const Caller&) { busy.pass(); };
  activate();
  auto command = begin("command", HandlerRole::Command);
  busy.wait_until_reached();
  auto event = begin("event");
  wait_for_watch();
  advance(kTimeLimit);
  CHECK_THROWS_WITH(event.get(), has_text("busy with another handler for more than 10000 ms"));
  CHECK_THROWS_AS(invoke("event"), PluginDown);
  busy.open();
  command.get();
  CHECK_NOTHROW(invoke("event"));
}

TEST_CASE_METHOD(PluginRig, "an event waits for a tool however long that takes") {
  code->handlers["tool"] = [&](const Caller&) { busy.pass(); };
  activate();
  auto tool = begin("tool", HandlerRole::Tool);
  busy.wait_until_reached();
  auto event = begin("event");
  wait_for_watch();
  advance(kTimeLimit);
  wait_for_watch();
  busy.open();
  CHECK_NOTHROW(event.get());
}

TEST_CASE_METHOD(PluginRig, "a helper whose tool ignores its cancellation is killed after the grace") {
  code->handlers["tool"] = [&](const Caller&) {
    busy.pass();
    throw Error("it was killed");
  };
  code->on_kill = [&] { busy.open(); };
  activate();
  std::stop_source stop;
  auto tool = begin("tool", HandlerRole::Tool, stop.get_token());
  busy.wait_until_reached();
  advance(2 * kTimeLimit);
  stop.request_stop();
  advance(Plugin::kGrace - Millis(1));
  CHECK(code->cancellations == 1);
  CHECK(plugin->is_up());

  advance(Millis(1));
  CHECK_THROWS_AS(tool.get(), PluginDown);
  CHECK(owner->reports.get() == Strings{"it is stuck in tool and ignores the request to stop; /reload restarts it"});
}

TEST_CASE_METHOD(PluginRig, "a retiring instance finishes its handler, and a closed one can call nothing") {
  code->handlers["command"] = [&](const Caller& call) {
    busy.pass();
    call("change", "");
  };
  activate();
  auto command = begin("command", HandlerRole::Command);
  busy.wait_until_reached();
  plugin->retire();
  CHECK(plugin->state() == Plugin::State::Retiring);
  CHECK_FALSE(plugin->is_idle());
  busy.open();
  plugin->wait_until_idle();
  CHECK(owner->calls.get() == Strings{"change"});

  plugin->begin_closing();
  CHECK(code->listeners.call("look", "").text == "it has been unloaded");
  plugin->finish_closing();
  CHECK(code->destroyed.get_future().wait_for(Millis(0)) == std::future_status::ready);
}

TEST_CASE_METHOD(PluginRig, "a handler that wakes after the host is gone touches nothing of it") {
  Reply late_reply;
  code->handlers["stuck"] = [&](const Caller& call) {
    busy.pass();
    late_reply = call("look", "");
  };
  activate();
  auto stuck = begin("stuck", HandlerRole::Command);
  busy.wait_until_reached();
  plugin->begin_closing();
  auto closed = std::async(std::launch::async, [&] { plugin->finish_closing(); });
  while (closed.wait_for(Millis(0)) != std::future_status::ready) advance(Plugin::kGrace);
  CHECK(owner->reports.get().empty());
  owner.reset();

  busy.open();
  stuck.get();
  code->destroyed.get_future().wait();
  CHECK_FALSE(late_reply.ok);
}

}  // namespace
}  // namespace piso::plugins::test
