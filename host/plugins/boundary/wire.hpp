// How piso talks to its own child processes. Both ends are always the same build, so none of this is an interface.
//
// Each conversation has a socket to itself, a Connection. A thread sends its request and reads the answer directly:
// nothing is multiplexed or handed between threads, and calls nest just as they do in one process.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/fd.hpp"
#include "base/mutex.hpp"
#include "plugins/boundary/endpoint.hpp"

namespace piso::plugins {

/// The descriptors that a helper process starts with.
inline constexpr int kControlFd = 3;
inline constexpr int kFirstConnectionFd = 4;

struct Packet {
  enum class Kind : std::uint32_t { Request, Success, Failure, NotAPlugin };

  Kind kind = Kind::Request;
  std::uint64_t id = 0;
  std::string name;
  std::string body;
};

class Connection {
 public:
  explicit Connection(Fd socket) : socket_(std::move(socket)) {}
  static std::pair<Connection, Connection> open();

  int fd() const { return socket_.get(); }

  // False, or no value, means that the other end is gone or talks nonsense.
  bool send(Packet::Kind kind, std::uint64_t id, std::string_view name, std::string_view body) const;
  bool send(const Reply& reply) const;
  std::optional<Packet> receive() const;
  /// Sends a request and waits for its reply. Requests that come back meanwhile go to `caller`.
  std::optional<Reply> ask(std::uint64_t id, std::string_view name, std::string_view body, const Caller& caller) const;

  /// Ends a receive() on another thread.
  void shut_down() const;

 private:
  Fd socket_;
};

/// One end of a helper's control socket, which carries new connections and cancellations. Thread-safe.
class ControlSocket {
 public:
  struct Notice {
    std::uint64_t cancelled = 0;
    std::optional<Connection> connection;
  };

  explicit ControlSocket(Fd control) : control_(std::move(control)) {}
  static std::pair<Fd, Fd> open_control();

  int fd() const { return control_.get(); }

  /// Does Connection::ask on an idle connection, or on a new one if none is idle.
  std::optional<Reply> ask(std::uint64_t id, std::string_view name, std::string_view body, const Caller& caller);
  void add_idle(Connection connection);
  void cancel(std::uint64_t id) const;
  /// Waits for the next notice. Returns no value once the other end is gone.
  std::optional<Notice> receive() const;

 private:
  std::optional<Connection> take_connection();

  Fd control_;
  Mutex mutex_;
  std::vector<Connection> idle_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso::plugins
