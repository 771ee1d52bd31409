// How piso talks to its own child processes. Both ends are always the same build, so none of this is an interface.
//
// Each conversation has a socket to itself, a Line. A thread sends its request and reads the answer directly: nothing
// is multiplexed or handed between threads, and calls nest just as they do in one process.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/fd.hpp"
#include "plugins/boundary/endpoint.hpp"

namespace piso::plugins {

/// The descriptors that a helper process starts with.
inline constexpr int kControlFd = 3;
inline constexpr int kFirstLineFd = 4;

struct Packet {
  enum class Kind : std::uint32_t { Request, Success, Failure, Refusal };

  Kind kind = Kind::Request;
  std::uint64_t id = 0;
  std::string name;
  std::string body;
};

class Line {
 public:
  explicit Line(Fd socket) : socket_(std::move(socket)) {}
  static std::pair<Line, Line> open();

  int fd() const { return socket_.get(); }

  // False, or no value, means that the other end is gone or talks nonsense.
  bool send(Packet::Kind kind, std::uint64_t id, std::string_view name, std::string_view body) const;
  bool send(const Reply& reply) const;
  std::optional<Packet> receive() const;
  /// Sends a request and waits for its reply. Requests that come back meanwhile go to `caller`.
  std::optional<Reply> ask(std::uint64_t id, std::string_view name, std::string_view body, const Caller& caller) const;

  /// Ends a receive() on another thread.
  void cut() const;

 private:
  Fd socket_;
};

/// One end of a helper's control socket, which carries new lines and cancellations. Thread-safe.
class Switchboard {
 public:
  struct Notice {
    std::uint64_t cancelled = 0;
    std::optional<Line> line;
  };

  explicit Switchboard(Fd control) : control_(std::move(control)) {}
  static std::pair<Fd, Fd> open_control();

  int fd() const { return control_.get(); }

  /// Line::ask on an idle line, or on a new one.
  std::optional<Reply> ask(std::uint64_t id, std::string_view name, std::string_view body, const Caller& caller);
  void add_idle(Line line);
  void cancel(std::uint64_t id) const;
  /// No value once the other end is gone.
  std::optional<Notice> receive() const;

 private:
  std::optional<Line> take_line();

  Fd control_;
  std::mutex mutex_;
  std::vector<Line> idle_;
};

}  // namespace piso::plugins
