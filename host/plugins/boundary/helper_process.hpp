#pragma once

#include <functional>
#include <future>
#include <list>
#include <optional>
#include <string>
#include <thread>

#include "base/process.hpp"
#include "plugins/boundary/endpoint.hpp"
#include "plugins/boundary/wire.hpp"

namespace piso::plugins {

/// A plugin in a process of its own. The constructor only launches it, so several load at the same time.
class HelperProcess final : public Endpoint {
 public:
  /// Called on the helper's own threads.
  struct Listeners {
    Caller call;  ///< For calls that are part of no invocation.
    std::function<void(std::string_view line)> output;
    std::function<void(const std::string& how)> ended;  ///< Before anything that is pending throws.
  };

  HelperProcess(const Path& program, const Path& file, Listeners listeners);
  ~HelperProcess() override;

  Manifest open() override;
  Reply invoke(std::uint64_t id, std::string_view handler, std::string_view input, const Caller& caller) override;
  void cancel(std::uint64_t id) override { switchboard_->cancel(id); }
  void kill() override;
  void hang_up() override;

 private:
  /// Serves the calls that come from one of the plugin's own threads.
  struct Incoming {
    Line line;
    std::jthread thread;
  };

  std::string watch(Child child, const Fd& output);
  bool take_notice();
  bool take_output(const Fd& output) const;
  [[noreturn]] void fail();

  Listeners listeners_;
  std::optional<Switchboard> switchboard_;
  std::optional<Line> first_line_;
  std::list<Incoming> incoming_;
  std::shared_future<std::string> fate_;
};

}  // namespace piso::plugins
