// The plugin's end of the C boundary: calls go out, and invocations come in to lambdas.
//
// A function cannot cross, so Connection keeps each lambda under a name, which is sent to the host in its place. The
// host invokes it by that name, with an id by which it can cancel the invocation. Host and each of its parts is an Api:
// a pointer to the Connection, with typed methods on top.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "piso/abi.h"
#include "piso/json.hpp"

namespace piso::sdk::detail {

inline piso_text to_abi(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view from_abi(piso_text text) { return {text.data, text.size}; }

inline piso_sink sink_into(std::string& out) {
  return {&out, [](void* context, piso_text text) { static_cast<std::string*>(context)->append(from_abi(text)); }};
}

/// Runs `work` and gives its JSON, or its exception, to the other side.
template <typename Work>
piso_status reply_with(piso_sink sink, const Work& work) noexcept {
  try {
    const Json result = work();
    if (!result.is_null()) sink.write(sink.context, to_abi(result.text()));
    return PISO_OK;
  } catch (const std::exception& error) {
    sink.write(sink.context, to_abi(error.what()));
  } catch (...) {
    sink.write(sink.context, to_abi("an exception of an unknown type"));
  }
  return PISO_ERROR;
}

struct Invocation {
  std::uint64_t id;
  Json input;
  std::stop_token stop;
};

using Handler = std::function<Json(const Invocation&)>;

class Connection {
 public:
  explicit Connection(const piso_host& host) : host_(host) {}

  Json call(std::string_view method, const Json& parameters = {}) const {
    std::string result;
    const piso_text json = to_abi(parameters.is_null() ? "{}" : parameters.text());
    if (host_.call(host_.context, to_abi(method), json, sink_into(result)) != PISO_OK) throw Error(result);
    return Json::adopt(std::move(result));
  }

  /// Returns the name under which the host can invoke it.
  std::string add(Handler handler) {
    const std::lock_guard lock(mutex_);
    handlers_.push_back({std::to_string(++last_name_), std::make_shared<Handler>(std::move(handler))});
    return handlers_.back().name;
  }

  void remove(const std::string& name) {
    const std::lock_guard lock(mutex_);
    const auto found = find(name);
    if (found != handlers_.end()) handlers_.erase(found);
  }

  void tie_to_timer(const std::string& name, std::int64_t timer) {
    const std::lock_guard lock(mutex_);
    if (const auto found = find(name); found != handlers_.end()) found->timer = timer;
  }

  /// Frees the handler, with all that it has captured.
  void remove_timer(std::int64_t timer) {
    const std::lock_guard lock(mutex_);
    std::erase_if(handlers_, [timer](const Named& named) { return named.timer == timer; });
  }

  Json invoke(std::uint64_t id, std::string_view name, std::string_view input) {
    const Running running(*this, id);
    std::unique_lock lock(mutex_);
    const auto found = find(name);
    if (found == handlers_.end()) return {};  // It was removed while this invocation waited for its turn.
    const std::shared_ptr<Handler> handler = found->handler;
    lock.unlock();
    return (*handler)({id, Json::adopt(std::string(input)), running.source.get_token()});
  }

  void cancel(std::uint64_t id) {
    std::stop_source source(std::nostopstate);
    {
      const std::lock_guard lock(mutex_);
      cancelled_[cancel_count_++ % cancelled_.size()] = id;
      for (const Running* running : running_) {
        if (running->id == id) source = running->source;
      }
    }
    source.request_stop();
  }

 private:
  struct Named {
    std::string name;
    std::shared_ptr<Handler> handler;
    std::optional<std::int64_t> timer{};
  };

  /// Lets cancel() find an invocation for as long as it runs.
  struct Running {
    Running(Connection& connection, std::uint64_t invocation) : owner(connection), id(invocation) {
      const std::lock_guard lock(owner.mutex_);
      owner.running_.push_back(this);
      if (std::find(owner.cancelled_.begin(), owner.cancelled_.end(), id) != owner.cancelled_.end()) {
        source.request_stop();
      }
    }
    Running(const Running&) = delete;
    Running& operator=(const Running&) = delete;
    ~Running() {
      const std::lock_guard lock(owner.mutex_);
      std::erase(owner.running_, this);
    }

    Connection& owner;
    std::uint64_t id;
    std::stop_source source;
  };

  std::vector<Named>::iterator find(std::string_view name) {
    return std::find_if(handlers_.begin(), handlers_.end(), [&](const Named& named) { return named.name == name; });
  }

  const piso_host& host_;
  std::mutex mutex_;
  std::vector<Named> handlers_;
  std::uint64_t last_name_ = 0;
  std::vector<const Running*> running_;
  std::array<std::uint64_t, 16> cancelled_{};  ///< The latest, since a cancel may overtake its invocation.
  std::size_t cancel_count_ = 0;
};

/// Handlers that last for one call, such as a sub-agent's tools.
class ScopedHandlers {
 public:
  explicit ScopedHandlers(Connection& connection) : connection_(connection) {}
  ScopedHandlers(const ScopedHandlers&) = delete;
  ScopedHandlers& operator=(const ScopedHandlers&) = delete;
  ~ScopedHandlers() {
    for (const std::string& name : names_) connection_.remove(name);
  }

  std::string add(Handler handler) { return names_.emplace_back(connection_.add(std::move(handler))); }

 private:
  Connection& connection_;
  std::vector<std::string> names_;
};

/// Lets the plugin's other handlers run for as long as it lives.
class ReleasedLock {
 public:
  explicit ReleasedLock(Connection& connection)
      : connection_(connection), was_held_(connection.call("release_lock").boolean()) {}
  ReleasedLock(const ReleasedLock&) = delete;
  ReleasedLock& operator=(const ReleasedLock&) = delete;
  ~ReleasedLock() {
    try {
      if (was_held_) connection_.call("acquire_lock");
    } catch (const Error&) {
      return;  // piso has ended, so no other handler will start.
    }
  }

 private:
  Connection& connection_;
  bool was_held_;
};

/// A part of the host's API: a cheap handle, valid for as long as the plugin lives.
class Api {
 public:
  explicit Api(Connection& connection) : connection_(&connection) {}

  /// Any method of plugin-api.md, by name. Throws an Error if it fails, as do all the typed ones.
  Json call(std::string_view method, const Json& parameters = {}) const {
    return connection_->call(method, parameters);
  }

 protected:
  Connection& connection() const { return *connection_; }

  /// Calls a method that takes a `handler`.
  Json call_with(std::string_view method, const Json& parameters, Handler handler) const {
    return call(method, parameters.with("handler", connection_->add(std::move(handler))));
  }

 private:
  Connection* connection_;
};

}  // namespace piso::sdk::detail
