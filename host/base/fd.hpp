// File descriptors. Every one that piso opens is close-on-exec.
#pragma once

#include <span>
#include <string_view>
#include <utility>

namespace piso {

class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

struct Pipe {
  Fd read;
  Fd write;

  static Pipe open();
};

/// Two connected local sockets; `type` is SOCK_STREAM or SOCK_SEQPACKET.
std::pair<Fd, Fd> open_socket_pair(int type);

/// Ends a poll() from another thread or a signal handler.
class Wakeup {
 public:
  Wakeup();
  int fd() const { return fd_.get(); }
  void signal() const;
  void clear() const;

 private:
  Fd fd_;
};

/// Writes everything, waiting where it must. Returns false, with errno set, if that fails.
[[nodiscard]] bool write_all(int fd, std::string_view bytes);

/// One read into `buffer`. Empty at the end of the input; throws on failure.
std::string_view read_some(int fd, std::span<char> buffer);

/// A nameless file with this content, to be read from its start.
Fd file_in_memory(std::string_view content);

}  // namespace piso
