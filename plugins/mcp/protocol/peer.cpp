#include "mcp/protocol/peer.hpp"

namespace mcp {
namespace {

std::string reason_of(const std::exception_ptr& cause) try {
  std::rethrow_exception(cause);
} catch (const std::exception& error) {
  return error.what();
}

}  // namespace

RpcError::RpcError(const Json& error)
    : Error(fmt::format("error {}: {}", error["code"].integer(), sdk::one_line(error["message"].string(), 2000))),
      code(error["code"].integer()),
      data(error["data"]) {}

void Peer::open(const std::function<std::shared_ptr<Transport>(Receiver)>& make_transport) {
  const auto on_message = [weak = weak_from_this()](const Json& message) {
    if (const auto self = weak.lock()) self->receive(message);
  };
  const auto on_broken = [weak = weak_from_this()](const std::exception_ptr& cause) {
    const auto self = weak.lock();
    if (self && self->fail_all(cause)) self->handlers_.on_broken(reason_of(cause));
  };
  auto transport = make_transport({on_message, on_broken});
  const std::lock_guard lock(mutex_);
  transport_ = std::move(transport);
  changed_.notify_all();
}

void Peer::set_version(const std::string& version) {
  const std::lock_guard lock(mutex_);
  version_ = version;
}

StringMap Peer::with_version(StringMap headers) const {
  const std::lock_guard lock(mutex_);
  if (!version_.empty()) headers["mcp-protocol-version"] = version_;
  return headers;
}

bool Peer::is_open() const {
  const std::lock_guard lock(mutex_);
  return !failure_;
}

void Peer::close() {
  fail_all(std::make_exception_ptr(sdk::Error("the connection has been closed")));
  if (transport_) transport_->close();
}

void Peer::listen() { transport_->listen(with_version({}), closed_.get_token()); }

// ---- To the server

std::int64_t Peer::next_id() {
  const std::lock_guard lock(mutex_);
  return ++last_id_;
}

Json Peer::request(const std::string& method, Json params, const RequestOptions& options) {
  const std::int64_t id = next_id();
  if (options.on_progress) params = params.with("_meta", params["_meta"].with("progressToken", id));
  Json response;
  const Wait outcome = send_and_wait(id, {{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}},
                                     options, timeout_, response);
  if (outcome != Wait::Done) {
    const std::string reason = outcome == Wait::Stopped
                                   ? "the request was stopped"
                                   : fmt::format("{} timed out after {:g} s", method, timeout_.count() / 1000.0);
    if (method != "initialize" && method != "server/discover") cancel(id, reason);
    throw sdk::Error(reason);
  }
  if (!response["error"].is_null()) throw RpcError(response["error"]);
  if (!response["result"].is_object()) fail("its response to {} has no result", method);
  return response["result"];
}

void Peer::notify(const std::string& method, const Json& params, const std::stop_token& stop) {
  Json none;
  const Json message{{"jsonrpc", "2.0"}, {"method", method}, {"params", params}};
  if (send_and_wait(next_id(), message, {.stop = stop}, timeout_, none) != Wait::Done)
    fail("it did not take {}", method);
}

void Peer::cancel(std::int64_t id, std::string_view reason) try {
  constexpr Millis kMaxWait(250);
  Json none;
  const Json params{{"requestId", id}, {"reason", reason}};
  send_and_wait(next_id(), {{"jsonrpc", "2.0"}, {"method", "notifications/cancelled"}, {"params", params}},
                {.headers = {{"mcp-method", "notifications/cancelled"}}, .keeps_sending = true}, kMaxWait, none);
} catch (const sdk::Error&) {
  // The caller is told of the timeout or the stop, which matters more.
}

Peer::Wait Peer::send_and_wait(std::int64_t id, const Json& message, const RequestOptions& options, Millis timeout,
                               Json& response) {
  const auto pending = std::make_shared<Pending>();
  const Outgoing outgoing{message, with_version(options.headers)};
  {
    const std::lock_guard lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    pending_[id] = pending;
  }
  const std::stop_token stop = options.keeps_sending ? closed_.get_token() : pending->stop_sending.get_token();
  context_.workers.start([self = shared_from_this(), pending, outgoing, stop] {
    std::exception_ptr failure;
    try {
      self->transport_->send(outgoing, stop);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    const std::lock_guard lock(self->mutex_);
    if (failure) pending->failure = failure;
    if (!failure && !outgoing.message.contains("id")) pending->response.emplace();
    self->changed_.notify_all();
  });

  const Wait outcome = await(*pending, options, timeout);
  pending->stop_sending.request_stop();
  const std::lock_guard lock(mutex_);
  pending_.erase(id);
  if (outcome == Wait::Done && !pending->response) std::rethrow_exception(failure_ ? failure_ : pending->failure);
  response = pending->response.value_or(Json());
  return outcome;
}

Peer::Wait Peer::await(Pending& pending, const RequestOptions& options, Millis timeout) {
  const auto is_done = [&] { return pending.response || pending.failure || failure_; };
  std::unique_lock lock(mutex_);
  for (Clock::time_point since = Clock::now();;) {
    changed_.wait_until(lock, options.stop, since + timeout, [&] { return is_done() || pending.progress; });
    if (is_done()) return Wait::Done;
    if (options.stop.stop_requested()) return Wait::Stopped;
    if (const std::optional<Json> progress = std::exchange(pending.progress, {})) {
      lock.unlock();
      if (options.on_progress) options.on_progress(*progress);
      lock.lock();
      since = Clock::now();
    }
    // Time that the server spends waiting for the user does not count against it.
    since = options.is_endless || asking_user_ > 0 ? Clock::now() : std::max(since, user_answered_);
    if (Clock::now() >= since + timeout) return Wait::TimedOut;
  }
}

// ---- From the server

void Peer::receive(const Json& message) {
  constexpr int kMaxAnswering = 16;
  const std::string method = message["method"].string();
  const bool is_progress = method == "notifications/progress";
  if (method.empty() || is_progress) {
    const std::lock_guard lock(mutex_);
    const auto found = pending_.find((is_progress ? message["params"]["progressToken"] : message["id"]).integer());
    if (found == pending_.end()) return;
    if (is_progress) {
      found->second->progress = message["params"];
    } else {
      found->second->response = message;
    }
    changed_.notify_all();
  } else if (message["id"].is_null()) {
    handlers_.on_notification(method, message["params"]);
  } else if (std::unique_lock lock(mutex_); answering_ < kMaxAnswering && !failure_) {
    ++answering_;
    lock.unlock();
    context_.workers.start([self = shared_from_this(), message] { self->answer(message); });
  }
}

void Peer::answer(const Json& request) {
  const std::string method = request["method"].string();
  const bool asks_user = method == "elicitation/create";
  std::unique_lock lock(mutex_);
  // A quick server may ask before open() has returned.
  changed_.wait(lock, [this] { return transport_ || failure_; });
  if (asks_user) ++asking_user_;
  lock.unlock();

  Json response{{"jsonrpc", "2.0"}, {"id", request["id"]}};
  try {
    response = response.with("result", handlers_.on_request(method, request["params"]));
  } catch (const std::exception& error) {
    response = response.with("error", {{"code", RpcError::kUnknownMethod}, {"message", error.what()}});
  }
  lock.lock();
  if (asks_user) {
    --asking_user_;
    user_answered_ = Clock::now();
  }
  lock.unlock();

  try {
    if (is_open()) transport_->send({response, with_version({})}, closed_.get_token());
  } catch (const sdk::Error& error) {
    context_.host.log(fmt::format("cannot answer {}: {}", shown(method), error.what()));
  }
  lock.lock();
  --answering_;
}

bool Peer::fail_all(const std::exception_ptr& cause) {
  closed_.request_stop();
  const std::lock_guard lock(mutex_);
  if (failure_) return false;
  failure_ = cause;
  changed_.notify_all();
  return true;
}

}  // namespace mcp
