// JSON-RPC over a transport: it pairs responses with requests, and enforces their timeouts.
//
// A request is entered in `pending_` and sent by a worker, while the caller waits on `changed_`. The transport delivers
// on any thread: a response or a progress report goes into the pending entry and wakes the caller, and a request of the
// server's gets a worker of its own. Once `failure_` is set, every request fails with it.
#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <optional>

#include "mcp/protocol/transport.hpp"

namespace mcp {

struct RpcError : sdk::Error {
  static constexpr int kUnknownMethod = -32601;
  static constexpr int kUnsupportedVersion = -32022;

  explicit RpcError(const Json& error);

  std::int64_t code;
  Json data;
};

struct RequestOptions {
  std::stop_token stop{};
  std::function<void(const Json& progress)> on_progress{};  ///< Called on the thread that waits.
  StringMap headers{};
  bool is_endless = false;     ///< No timeout applies.
  bool keeps_sending = false;  ///< The message still goes out after the wait has ended, until the peer is closed.
};

/// Thread-safe. A function that blocks must not be called under the plugin's lock.
class Peer : public std::enable_shared_from_this<Peer> {
 public:
  struct Handlers {
    /// Has a thread of its own, and may wait for the user. An exception becomes an error response.
    std::function<Json(const std::string& method, const Json& params)> on_request;
    std::function<void(const std::string& method, const Json& params)> on_notification;
    std::function<void(const std::string& reason)> on_broken;
  };

  Peer(const Context& context, Millis timeout, Handlers handlers)
      : context_(context), timeout_(timeout), handlers_(std::move(handlers)) {}

  void open(const std::function<std::shared_ptr<Transport>(Receiver)>& make_transport);
  /// Sets the revision of the protocol that HTTP requests name from now on.
  void set_version(const std::string& version);

  /// Blocks, and returns the result. At a timeout or a stop it tells the server, and throws.
  Json request(const std::string& method, Json params, const RequestOptions& options);
  /// Blocks until it has been sent.
  void notify(const std::string& method, const Json& params, const std::stop_token& stop);
  /// Blocks until the peer is closed, if the transport has a stream for the server's own messages.
  void listen();

  bool is_open() const;
  /// Blocks. Requests under way fail.
  void close();

 private:
  struct Pending {
    std::optional<Json> response;
    std::exception_ptr failure;
    std::optional<Json> progress;
    std::stop_source stop_sending;
  };
  using PendingPtr = std::shared_ptr<Pending>;
  enum class Wait { Done, TimedOut, Stopped };

  std::int64_t next_id();
  /// Sends on another thread, since a server may take nothing for as long as it likes.
  Wait send_and_wait(std::int64_t id, const Json& message, const RequestOptions& options, Millis timeout,
                     Json& response);
  Wait await(Pending& pending, const RequestOptions& options, Millis timeout);
  void cancel(std::int64_t id, std::string_view reason);
  StringMap with_version(StringMap headers) const;

  void receive(const Json& message);
  void answer(const Json& request);
  /// Makes all requests fail with `cause`, now and later. Returns false if the peer had failed before.
  bool fail_all(const std::exception_ptr& cause);

  const Context& context_;
  const Millis timeout_;
  const Handlers handlers_;
  std::stop_source closed_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::shared_ptr<Transport> transport_;
  std::string version_;
  std::int64_t last_id_ = 0;
  std::map<std::int64_t, PendingPtr> pending_;
  std::exception_ptr failure_;
  int answering_ = 0;    ///< Requests of the server's that are under way.
  int asking_user_ = 0;  ///< Those among them that wait for the user, whose time is not the server's.
  Clock::time_point user_answered_{};
};

}  // namespace mcp
