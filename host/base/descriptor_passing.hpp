// Handing open descriptors to another process over a local socket. It needs no library, so the supervisor uses it too.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include <sys/socket.h>
#include <unistd.h>

namespace piso {

/// A number, and up to four descriptors that travel with it.
class DescriptorMessage {
 public:
  struct Received {
    std::uint64_t number = 0;
    std::vector<int> descriptors;  ///< They are close-on-exec, and the receiver must close them.
  };

  static bool send(int socket, std::uint64_t number, std::span<const int> descriptors) {
    DescriptorMessage message;
    message.number_ = number;
    message.header_.msg_controllen = descriptors.empty() ? 0 : CMSG_SPACE(descriptors.size_bytes());
    if (message.header_.msg_controllen > message.rights_.size()) return false;
    if (cmsghdr* const attachment = CMSG_FIRSTHDR(&message.header_)) {
      attachment->cmsg_len = CMSG_LEN(descriptors.size_bytes());
      attachment->cmsg_level = SOL_SOCKET;
      attachment->cmsg_type = SCM_RIGHTS;
      std::memcpy(CMSG_DATA(attachment), descriptors.data(), descriptors.size_bytes());
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message.header_, MSG_NOSIGNAL)) > 0;
  }

  /// Returns no value once the other end has closed.
  static std::optional<Received> receive(int socket) {
    DescriptorMessage message;
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &message.header_, MSG_CMSG_CLOEXEC)) <= 0) return std::nullopt;
    Received received{message.number_};
    if (const cmsghdr* const attachment = CMSG_FIRSTHDR(&message.header_)) {
      const std::size_t bytes = attachment->cmsg_len - CMSG_LEN(0);
      received.descriptors.resize(bytes / sizeof(int));
      std::memcpy(received.descriptors.data(), CMSG_DATA(attachment), bytes);
    }
    return received;
  }

 private:
  DescriptorMessage() = default;

  std::uint64_t number_ = 0;
  iovec payload_{&number_, sizeof number_};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(4 * sizeof(int))> rights_{};
  msghdr header_{
      .msg_iov = &payload_, .msg_iovlen = 1, .msg_control = rights_.data(), .msg_controllen = rights_.size()};
};

}  // namespace piso
