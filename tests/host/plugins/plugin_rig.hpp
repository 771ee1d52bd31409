// A Plugin whose code, host and clock are fakes.
#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "base/json.hpp"
#include "plugins/plugin.hpp"
#include "support/checkpoint.hpp"

namespace piso::plugins::test {

using Strings = std::vector<std::string>;

/// The plugin's code. It outlives the endpoint, so that a test can see what became of that.
struct FakeCode {
  std::map<std::string, std::function<void(const Caller&)>, std::less<>> handlers;
  std::function<void()> on_kill;  ///< Empty for code that runs inside piso.
  EndpointListeners listeners;
  std::atomic<int> cancellations = 0;
  std::promise<void> destroyed;
};

class FakeEndpoint final : public Endpoint {
 public:
  explicit FakeEndpoint(std::shared_ptr<FakeCode> code) : code_(std::move(code)) {}
  ~FakeEndpoint() override { code_->destroyed.set_value(); }

  Manifest open() override { return {}; }
  void cancel(std::uint64_t) override { ++code_->cancellations; }
  bool can_be_killed() const override { return static_cast<bool>(code_->on_kill); }
  void kill() override { code_->on_kill(); }

  Reply invoke(std::uint64_t, std::string_view handler, std::string_view, const Caller& caller) override {
    if (const auto found = code_->handlers.find(handler); found != code_->handlers.end()) found->second(caller);
    return {};
  }

 private:
  std::shared_ptr<FakeCode> code_;
};

/// Its method `change` changes something, `block` blocks at a checkpoint, and any other is immediate.
class FakeOwner final : public PluginOwner {
 public:
  MethodKind kind_of(std::string_view method) const override {
    if (method == "change") return MethodKind::Changes;
    return method == "block" ? MethodKind::Blocks : MethodKind::Immediate;
  }

  std::string run_method(Plugin&, std::string_view method, const Json&, const CallOrigin&) override {
    calls.with([&](Strings& all) { all.emplace_back(method); });
    if (method == "block") blocked.pass();
    return {};
  }

  void report(const Plugin&, std::string_view, std::string_view problem) const override {
    reports.with([&](Strings& all) { all.emplace_back(problem); });
  }
  void log(const Plugin&, std::string_view) const override {}

  Guarded<Strings> calls;
  mutable Guarded<Strings> reports;
  Checkpoint blocked;
};

struct PluginRig {
  static constexpr Millis kTimeLimit{10'000};

  std::shared_ptr<Plugin> make_plugin(const std::shared_ptr<FakeCode>& its_code) const {
    return std::make_shared<Plugin>(*owner, watchdog, PluginSource{.name = "fake"}, kTimeLimit,
                                    [&](EndpointListeners listeners) {
                                      its_code->listeners = std::move(listeners);
                                      return std::make_unique<FakeEndpoint>(its_code);
                                    });
  }

  void activate() const {
    plugin->open();
    plugin->start();
    plugin->activate();
  }

  void invoke(const char* handler, HandlerRole role = HandlerRole::Event, const std::stop_token& stop = {}) const {
    plugin->invoke({.handler = handler, .purpose = handler, .input = "{}", .stop = stop, .role = role});
  }

  std::future<void> begin(const char* handler, HandlerRole role = HandlerRole::Event,
                          const std::stop_token& stop = {}) const {
    return std::async(std::launch::async, [this, handler, role, stop] { invoke(handler, role, stop); });
  }

  /// Waits until some thread has time running against it.
  void wait_for_watch() const {
    while (watchdog->check() == 0) std::this_thread::yield();
  }

  void advance(Millis time) const {
    *elapsed += time.count();
    watchdog->check();
  }

  std::shared_ptr<std::atomic<Millis::rep>> elapsed = std::make_shared<std::atomic<Millis::rep>>(0);
  std::shared_ptr<Watchdog> watchdog =
      std::make_shared<Watchdog>([time = elapsed] { return SteadyClock::time_point(Millis(time->load())); });
  std::unique_ptr<FakeOwner> owner = std::make_unique<FakeOwner>();
  std::shared_ptr<FakeCode> code = std::make_shared<FakeCode>();
  std::shared_ptr<Plugin> plugin = make_plugin(code);
  Checkpoint busy;
};

}  // namespace piso::plugins::test
