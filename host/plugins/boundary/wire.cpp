#include "plugins/boundary/wire.hpp"

#include <array>

#include <sys/socket.h>
#include <unistd.h>

#include "base/descriptor_passing.hpp"

namespace piso::plugins {
namespace {

constexpr std::uint64_t kMaxPacketBytes = 256 << 20;

struct PacketHeader {
  Packet::Kind kind;
  std::uint32_t name_size;
  std::uint64_t id;
  std::uint64_t body_size;
};

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (count < 0) return false;
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
  return true;
}

bool receive_all(int socket, void* buffer, std::size_t size) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(recv(socket, static_cast<char*>(buffer) + done, size - done, 0));
    if (count <= 0) return false;
    done += static_cast<std::size_t>(count);
  }
  return true;
}

}  // namespace

std::pair<Connection, Connection> Connection::open() {
  auto [near, far] = open_socket_pair(SOCK_STREAM);
  return {Connection(std::move(near)), Connection(std::move(far))};
}

bool Connection::send(Packet::Kind kind, std::uint64_t id, std::string_view name, std::string_view body) const {
  const PacketHeader header{kind, static_cast<std::uint32_t>(name.size()), id, body.size()};
  std::string bytes(reinterpret_cast<const char*>(&header), sizeof header);
  return send_all(fd(), bytes.append(name).append(body));
}

bool Connection::send(const Reply& reply) const {
  return send(reply.ok ? Packet::Kind::Success : Packet::Kind::Failure, 0, {}, reply.text);
}

std::optional<Packet> Connection::receive() const {
  PacketHeader header{};
  if (!receive_all(fd(), &header, sizeof header)) return std::nullopt;
  if (header.name_size > kMaxPacketBytes || header.body_size > kMaxPacketBytes) return std::nullopt;
  std::string bytes(header.name_size + header.body_size, '\0');
  if (!receive_all(fd(), bytes.data(), bytes.size())) return std::nullopt;
  Packet packet{header.kind, header.id, bytes.substr(0, header.name_size)};
  packet.body = std::move(bytes.erase(0, header.name_size));
  return packet;
}

std::optional<Reply> Connection::ask(std::uint64_t id, std::string_view name, std::string_view body,
                                     const Caller& caller) const {
  if (!send(Packet::Kind::Request, id, name, body)) return std::nullopt;
  while (std::optional<Packet> packet = receive()) {
    if (packet->kind != Packet::Kind::Request) {
      return Reply{packet->kind == Packet::Kind::Success, std::move(packet->body)};
    }
    if (!caller || !send(caller(packet->name, packet->body))) break;
  }
  return std::nullopt;
}

void Connection::shut_down() const { shutdown(fd(), SHUT_RDWR); }

std::pair<Fd, Fd> ControlSocket::open_control() { return open_socket_pair(SOCK_SEQPACKET); }

std::optional<Reply> ControlSocket::ask(std::uint64_t id, std::string_view name, std::string_view body,
                                        const Caller& caller) {
  std::optional<Connection> connection = take_connection();
  std::optional<Reply> reply = connection ? connection->ask(id, name, body, caller) : std::nullopt;
  if (reply) add_idle(std::move(*connection));
  return reply;
}

void ControlSocket::add_idle(Connection connection) {
  const Lock lock(mutex_);
  idle_.push_back(std::move(connection));
}

void ControlSocket::cancel(std::uint64_t id) const { ::send(fd(), &id, sizeof id, MSG_NOSIGNAL | MSG_DONTWAIT); }

std::optional<ControlSocket::Notice> ControlSocket::receive() const {
  const auto message = DescriptorMessage::receive(fd());
  if (!message) return std::nullopt;
  if (message->descriptors.empty()) return Notice{message->number};
  return Notice{message->number, Connection(Fd(message->descriptors.front()))};
}

std::optional<Connection> ControlSocket::take_connection() {
  if (const Lock lock(mutex_); !idle_.empty()) {
    Connection connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }
  auto [near, far] = Connection::open();
  if (!DescriptorMessage::send(fd(), 0, std::array{far.fd()})) return std::nullopt;
  return std::move(near);
}

}  // namespace piso::plugins
