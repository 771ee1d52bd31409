#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "mcp/config/config.hpp"

namespace mcp {

/// The server has forgotten the session, so it has not acted on the message.
struct SessionExpired : sdk::Error {
  using Error::Error;
};
/// The network or the server is in trouble for the moment.
struct Unavailable : sdk::Error {
  using Error::Error;
};
/// HTTP 400 with no JSON-RPC error in it.
struct BadRequest : sdk::Error {
  using Error::Error;
};
/// The server's program has ended.
struct Exited : sdk::Error {
  using Error::Error;
};

struct Outgoing {
  Json message;
  StringMap headers{};  ///< What the protocol adds over HTTP.
};

/// Where a transport delivers. Both are called on any thread.
struct Receiver {
  std::function<void(const Json& message)> on_message;
  std::function<void(std::exception_ptr cause)> on_broken;
};

/// Carries messages to one server and back. Thread-safe.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Blocks until the message has been sent. Over HTTP, that lasts until its response has been delivered or `stop` is
  /// requested.
  virtual void send(const Outgoing& outgoing, const std::stop_token& stop) = 0;
  /// Blocks, and delivers the messages that the server sends unasked. It returns at once if the transport needs no
  /// separate stream for them.
  virtual void listen(const StringMap& headers, const std::stop_token& stop) = 0;
  /// Ends the server's program or its session. It blocks for about a second or two at most.
  virtual void close() = 0;
};

class Credentials;

std::shared_ptr<Transport> start_stdio_transport(const Context& context, const ServerConfig& config, Receiver receiver);
std::shared_ptr<Transport> make_http_transport(const Context& context, const ServerConfig& config,
                                               std::shared_ptr<Credentials> credentials, Receiver receiver);

}  // namespace mcp
