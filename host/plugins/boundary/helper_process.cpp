// Invocations go over connections of their own, on the caller's thread (wire.hpp). One more thread, watch(), owns the
// child: it logs the output, starts a thread for each connection that the plugin opens, and reports how the helper
// ended.
#include "plugins/boundary/helper_process.hpp"

#include <array>
#include <csignal>
#include <cstring>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.hpp"

namespace piso::plugins {
namespace {

std::string describe_exit(int code) {
  const char* const signal = code > 128 ? sigabbrev_np(code - 128) : nullptr;
  return signal != nullptr ? fmt::format("crashed (SIG{})", signal) : fmt::format("exited with code {}", code);
}

}  // namespace

HelperProcess::HelperProcess(const Path& program, const Path& file, EndpointListeners listeners)
    : listeners_(std::move(listeners)) {
  auto [control, their_control] = ControlSocket::open_control();
  auto [connection, their_connection] = Connection::open();
  Pipe output = Pipe::open();
  Child child({.argv = {program, file}}, {{STDOUT_FILENO, output.write.get()},
                                          {STDERR_FILENO, output.write.get()},
                                          {kControlFd, their_control.get()},
                                          {kFirstConnectionFd, their_connection.fd()}});
  control_socket_.emplace(std::move(control));
  first_connection_ = std::move(connection);
  how_it_ended_ = std::async(std::launch::async, &HelperProcess::watch, this, std::move(child), std::move(output.read));
}

HelperProcess::~HelperProcess() {
  hang_up();
  if (how_it_ended_.wait_for(std::chrono::seconds(3)) != std::future_status::ready) kill();
  how_it_ended_.wait();
  for (const Incoming& incoming : incoming_) incoming.connection.shut_down();
}

Manifest HelperProcess::open() {
  const std::optional<Packet> greeting = first_connection_->receive();
  if (!greeting) fail();
  if (greeting->kind == Packet::Kind::NotAPlugin) throw NotAPlugin("{}", greeting->body);
  if (greeting->kind != Packet::Kind::Success) throw Error("{}", greeting->body);
  control_socket_->add_idle(std::move(*first_connection_));
  return {greeting->name, greeting->body};
}

Reply HelperProcess::invoke(std::uint64_t id, std::string_view handler, std::string_view input, const Caller& caller) {
  std::optional<Reply> reply = control_socket_->ask(id, handler, input, caller);
  if (!reply) fail();
  return std::move(*reply);
}

// The watching thread alone touches the child. It takes the end of the control socket as the order to kill.
void HelperProcess::kill() { shutdown(control_socket_->fd(), SHUT_RD); }
void HelperProcess::hang_up() { shutdown(control_socket_->fd(), SHUT_WR); }

void HelperProcess::fail() {
  kill();
  throw Error("it {}", how_it_ended_.get());
}

std::string HelperProcess::watch(Child child, const Fd& output) {
  std::array<pollfd, 2> sources{{{control_socket_->fd(), POLLIN, 0}, {output.get(), POLLIN, 0}}};
  for (bool connected = true; connected;) {
    if (poll(sources.data(), sources.size(), -1) <= 0) continue;
    if (sources[1].revents != 0 && !take_output(output)) sources[1].fd = -1;
    if (sources[0].revents != 0) connected = take_notice();
  }
  child.kill(SIGKILL);  // A process that is already dying keeps its own cause.
  std::string how = describe_exit(child.wait());
  if (poll(&sources[1], 1, 0) > 0) take_output(output);
  listeners_.ended(how);
  return how;
}

bool HelperProcess::take_notice() {
  std::optional<ControlSocket::Notice> notice = control_socket_->receive();
  if (!notice || !notice->connection) return false;
  Incoming& incoming = incoming_.emplace_back(Incoming{std::move(*notice->connection)});
  incoming.thread = std::jthread([this, &connection = incoming.connection] {
    while (const std::optional<Packet> request = connection.receive()) {
      connection.send(listeners_.call(request->name, request->body));
    }
  });
  return true;
}

bool HelperProcess::take_output(const Fd& output) const {
  std::array<char, 1 << 16> buffer;
  const std::string_view text = read_some(output.get(), buffer);
  for (const std::string_view line : split(text, '\n')) {
    if (!line.empty()) listeners_.output(line);
  }
  return !text.empty();
}

}  // namespace piso::plugins
