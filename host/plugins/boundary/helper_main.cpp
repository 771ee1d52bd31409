// piso-plugin-helper FILE: runs one plugin for piso, so that its crash or its hang costs nothing else.
#include <atomic>
#include <csignal>
#include <cstdio>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

#include "plugins/boundary/library.hpp"
#include "plugins/boundary/wire.hpp"

namespace {

using namespace piso;
using namespace piso::plugins;

Reply or_gone(std::optional<Reply> reply) { return reply ? std::move(*reply) : Reply{false, "piso has ended"}; }

class Helper {
 public:
  explicit Helper(const Path& file)
      : library_(std::make_unique<Library>(file, Library::Loading::PrivateCopy, [this](auto method, auto parameters) {
          return or_gone(control_socket_.ask(0, method, parameters, {}));
        })) {}

  /// This thread runs none of the plugin's handlers, so it notices piso's end whatever they do.
  [[noreturn]] void run() {
    std::thread([this] {
      const Connection connection{Fd(kFirstConnectionFd)};
      if (open(connection)) serve(connection);
    }).detach();
    while (auto notice = control_socket_.receive()) {
      if (notice->connection) {
        std::thread([this, connection = std::move(*notice->connection)] { serve(connection); }).detach();
      } else if (const std::shared_lock use(in_use_, std::try_to_lock); use) {
        library_->cancel(notice->cancelled);
      }
    }
    finish();
  }

 private:
  bool open(const Connection& connection) {
    try {
      std::unique_lock use(in_use_);
      const Manifest manifest = library_->open();
      use.unlock();
      return connection.send(Packet::Kind::Success, 0, manifest.version, manifest.description);
    } catch (const NotAPlugin& error) {
      connection.send(Packet::Kind::NotAPlugin, 0, {}, error.what());
    } catch (const std::exception& error) {
      connection.send({false, error.what()});
    }
    return false;
  }

  void serve(const Connection& connection) {
    const Caller caller = [&](auto method, auto parameters) {
      synchronize();
      Reply reply = or_gone(connection.ask(0, method, parameters, {}));
      synchronize();
      return reply;
    };
    while (const std::optional<Packet> request = connection.receive()) {
      std::shared_lock use(in_use_);
      synchronize();
      const Reply reply = library_->invoke(request->id, request->name, request->body, caller);
      synchronize();
      use.unlock();
      connection.send(reply);
    }
  }

  /// piso orders the handlers through sockets, which C++ does not count as synchronisation. This atomic step makes one
  /// handler's writes visible to the next, which may run on another thread.
  void synchronize() { sync_count_.fetch_add(1, std::memory_order_acq_rel); }

  [[noreturn]] void finish() {
    constexpr unsigned kSecondsToWindUp = 2;
    alarm(kSecondsToWindUp);
    if (in_use_.try_lock()) library_.reset();
    std::fflush(nullptr);
    if (getpgrp() == getpid()) kill(0, SIGKILL);  // With whatever the plugin has started.
    _exit(0);
  }

  ControlSocket control_socket_{Fd(kControlFd)};
  std::shared_mutex in_use_;  ///< Exclusive while the instance is made or destroyed.
  std::atomic<unsigned> sync_count_ = 0;
  std::unique_ptr<Library> library_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 || fcntl(kControlFd, F_SETFD, FD_CLOEXEC) != 0 || fcntl(kFirstConnectionFd, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("piso-plugin-helper is started by piso\n", stderr);
    return 2;
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // So that the last words before a crash reach the log.
  Helper(argv[1]).run();
}
