#include "providers/sign_in/redirect_listener.hpp"

#include <array>
#include <deque>
#include <vector>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

constexpr std::size_t kMaxBrowserConnections = 16;  // A browser opens spare connections, and leaves them silent.
constexpr std::size_t kMaxRequestHeadBytes = 64 << 10;

struct BrowserConnection {
  Fd socket;
  std::string head;

  /// Takes what has come. Returns false once nothing more is to be read.
  bool read_more() {
    std::array<char, 4096> buffer;
    const ssize_t count = recv(socket.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
    if (count < 0 && errno == EAGAIN) return true;
    if (count > 0) head.append(buffer.data(), static_cast<std::size_t>(count));
    return count > 0 && head.size() < kMaxRequestHeadBytes && !contains(head, "\r\n\r\n");
  }

  void answer(std::string_view status, std::string_view text) const {
    const std::string response =
        fmt::format("HTTP/1.1 {}\r\nContent-Type: text/plain\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}",
                    status, text.size(), text);
    send(socket.get(), response.data(), response.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  }
};

}  // namespace

RedirectListener::RedirectListener(int port) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  const int yes = 1;
  setsockopt(socket_.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(static_cast<std::uint16_t>(port)), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(socket_.get(), generic, size) != 0 || listen(socket_.get(), SOMAXCONN) != 0 ||
      getsockname(socket_.get(), generic, &size) != 0) {
    throw_errno("cannot listen on port {}", port);
  }
  port_ = ntohs(address.sin_port);
}

std::optional<std::string> RedirectListener::await(const std::function<bool(const std::string&)>& is_wanted,
                                                   SteadyClock::time_point deadline,
                                                   const std::stop_token& stop) const {
  const Wakeup stopped;
  const std::stop_callback on_stop(stop, [&] { stopped.signal(); });
  std::deque<BrowserConnection> connections;
  while (!stop.stop_requested() && SteadyClock::now() < deadline) {
    std::vector<pollfd> sources{{stopped.fd(), POLLIN, 0}, {socket_.get(), POLLIN, 0}};
    for (const BrowserConnection& connection : connections) sources.push_back({connection.socket.get(), POLLIN, 0});
    poll(sources.data(), sources.size(), 1000);

    if (Fd arrived(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)); arrived) {
      connections.push_back({std::move(arrived)});
    }
    if (connections.size() > kMaxBrowserConnections) connections.pop_front();
    for (BrowserConnection& connection : connections) {
      if (connection.read_more()) continue;
      const std::vector<std::string_view> words = split(connection.head, ' ');
      if (words.size() > 2 && words[0] == "GET" && is_wanted(std::string(words[1]))) {
        connection.answer("200 OK", "piso has the answer. You can close this page and go back to the terminal.\n");
        return std::string(words[1]);
      }
      connection.answer("404 Not Found", "This is not the sign-in that piso is waiting for.\n");
      connection.socket = Fd();
    }
    std::erase_if(connections, [](const BrowserConnection& connection) { return !connection.socket; });
  }
  return std::nullopt;
}

}  // namespace piso
