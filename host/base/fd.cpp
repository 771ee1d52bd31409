#include "base/fd.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.hpp"

namespace piso {
namespace {

/// Whether the failed call may be tried again. An inherited descriptor can be non-blocking.
bool wait_to_retry(int fd, short events) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd wanted{.fd = fd, .events = events};
  poll(&wanted, 1, -1);
  return true;
}

}  // namespace

Fd::~Fd() {
  if (fd_ >= 0) close(fd_);
}

Pipe Pipe::open() {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw_errno("cannot create a pipe");
  return {Fd(ends[0]), Fd(ends[1])};
}

std::pair<Fd, Fd> open_socket_pair(int type) {
  int ends[2];
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends) != 0) throw_errno("cannot create a socket pair");
  return {Fd(ends[0]), Fd(ends[1])};
}

Wakeup::Wakeup() : fd_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!fd_) throw_errno("cannot create an eventfd");
}

void Wakeup::signal() const { eventfd_write(fd(), 1); }

void Wakeup::clear() const {
  eventfd_t count = 0;
  eventfd_read(fd(), &count);
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (!wait_to_retry(fd, POLLOUT)) {
      return false;
    }
  }
  return true;
}

std::string_view read_some(int fd, std::span<char> buffer) {
  for (;;) {
    const ssize_t count = read(fd, buffer.data(), buffer.size());
    if (count >= 0) return {buffer.data(), static_cast<std::size_t>(count)};
    if (!wait_to_retry(fd, POLLIN)) throw_errno("cannot read");
  }
}

Fd file_in_memory(std::string_view content) {
  Fd file(memfd_create("piso", MFD_CLOEXEC));
  if (!file || !write_all(file.get(), content) || lseek(file.get(), 0, SEEK_SET) != 0) {
    throw_errno("cannot make a file in memory");
  }
  return file;
}

}  // namespace piso
