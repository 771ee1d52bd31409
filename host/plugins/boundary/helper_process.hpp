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
  HelperProcess(const Path& program, const Path& file, EndpointListeners listeners);
  ~HelperProcess() override;

  Manifest open() override;
  Reply invoke(std::uint64_t id, std::string_view handler, std::string_view input, const Caller& caller) override;
  void cancel(std::uint64_t id) override { control_socket_->cancel(id); }
  bool can_be_killed() const override { return true; }
  void kill() override;
  void hang_up() override;

 private:
  /// Serves the calls that come from one of the plugin's own threads.
  struct Incoming {
    Connection connection;
    std::jthread thread;
  };

  std::string watch(Child child, const Fd& output);
  bool take_notice();
  bool take_output(const Fd& output) const;
  [[noreturn]] void fail();

  EndpointListeners listeners_;
  std::optional<ControlSocket> control_socket_;
  std::optional<Connection> first_connection_;
  std::list<Incoming> incoming_;
  std::shared_future<std::string> how_it_ended_;
};

}  // namespace piso::plugins
