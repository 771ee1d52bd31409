#include "mcp/servers/server.hpp"

#include <array>

namespace mcp {

std::string_view name_of(State state) {
  constexpr std::array kNames{"disabled", "disconnected", "connecting", "connected", "needs-auth", "failed"};
  return kNames.at(static_cast<std::size_t>(state));
}

Server::Server(const Context& context, ServerConfig config, std::function<void()> on_change)
    : context_(context),
      config_(std::move(config)),
      on_change_(std::move(on_change)),
      credentials_(std::make_shared<Credentials>(context, config_)),
      status_{.state = config_.enabled ? State::Disconnected : State::Disabled} {}

Status Server::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

// ---- Connecting

void Server::start() {
  const std::lock_guard lock(mutex_);
  if (!config_.enabled || is_retired_) return;
  if (status_.state == State::Connecting || (connection_ && connection_->is_open())) return;
  status_.state = State::Connecting;
  status_.error.clear();
  connection_ = nullptr;
  connecting_ = {};
  context_.workers.start([self = shared_from_this(), stop = connecting_.get_token()] { self->run_connect(stop); });
}

std::shared_ptr<const Connection> Server::connect(const std::stop_token& stop) {
  start();
  std::unique_lock lock(mutex_);
  if (!changed_.wait(lock, stop, [this] { return status_.state != State::Connecting; })) {
    fail("the request was stopped");
  }
  if (!connection_) fail("{}", status_.error.empty() ? "it is " + std::string(name_of(status_.state)) : status_.error);
  return connection_;
}

void Server::run_connect(const std::stop_token& stop) {
  std::shared_ptr<const Connection> connection;
  Catalog catalog;
  State state = State::Connected;
  std::string error;
  try {
    connection = open_connection(catalog, stop);
  } catch (const std::exception& failure) {
    state = dynamic_cast<const NeedsSignIn*>(&failure) != nullptr ? State::NeedsAuth : State::Failed;
    error = failure.what();
  }

  std::unique_lock lock(mutex_);
  if (stop.stop_requested()) {
    lock.unlock();
    if (connection) connection->close();
    connection = nullptr;
    lock.lock();
    state = State::Disconnected;
    error.clear();
  }
  if (connection) status_.catalog = std::make_shared<Catalog>(std::move(catalog));
  status_.state = state;
  status_.error = error;
  status_.is_updating = connection && is_outdated_;
  connection_ = connection;
  changed_.notify_all();
  const bool is_outdated = status_.is_updating;
  lock.unlock();
  if (is_outdated) note_list_changed();
  on_change_();
}

std::shared_ptr<const Connection> Server::open_connection(Catalog& catalog, const std::stop_token& stop) {
  constexpr std::array kPauses{Millis(250), Millis(1000)};
  const auto weak = weak_from_this();
  const auto on_list_changed = [weak] {
    if (const ServerPtr self = weak.lock()) self->note_list_changed();
  };
  const auto on_broken = [weak](const std::string& reason) {
    if (const ServerPtr self = weak.lock()) self->note_broken(reason);
  };
  for (std::size_t attempt = 0;; ++attempt) {
    std::shared_ptr<const Connection> connection;
    try {
      connection = std::make_shared<Connection>(context_, config_, credentials_,
                                                Connection::Listeners{on_list_changed, on_broken}, stop);
      catalog = fetch_catalog(*connection, config_.is_http(), stop);
      return connection;
    } catch (const sdk::Error& error) {
      if (connection) connection->close();
      if (dynamic_cast<const Unavailable*>(&error) == nullptr || attempt == kPauses.size()) throw;
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, kPauses[attempt], [] { return false; });
      if (stop.stop_requested()) throw;
    }
  }
}

void Server::close() {
  constexpr Millis kMaxWait(3000);
  std::unique_lock lock(mutex_);
  connecting_.request_stop();
  changed_.wait_for(lock, kMaxWait, [this] { return status_.state != State::Connecting; });
  const auto connection = connection_;
  lock.unlock();
  if (!connection) return;
  drop(connection, State::Disconnected, {});
  connection->close();
}

void Server::retire() {
  {
    const std::lock_guard lock(mutex_);
    is_retired_ = true;
  }
  close();
}

void Server::drop(const std::shared_ptr<const Connection>& connection, State state, const std::string& error) {
  const std::lock_guard lock(mutex_);
  if (connection_ != connection) return;
  connection_ = nullptr;
  status_.state = state;
  status_.error = error;
}

void Server::note_broken(const std::string& reason) {
  std::unique_lock lock(mutex_);
  if (!connection_ || connection_->is_open()) return;
  connection_ = nullptr;
  status_.state = State::Failed;
  status_.error = reason;
  lock.unlock();
  on_change_();
}

// ---- Requests

Json Server::request(const std::string& method, const Json& params, const RequestOptions& options) {
  const std::stop_callback end_dialogs(options.stop, [this] {
    context_.workers.start([ui = context_.host.ui(), name = config_.name] { ui.close(name); });
  });
  for (bool may_repeat = true;; may_repeat = false) {
    const auto connection = connect(options.stop);
    try {
      return connection->request(method, params, options);
    } catch (const SessionExpired& error) {
      // It is not closed, so that each call beside this one gets the same answer and is repeated too.
      drop(connection, State::Disconnected, error.what());
      if (!may_repeat) throw;
    } catch (const Unavailable&) {
      if (!may_repeat || method == "tools/call") throw;  // The tool may have run.
    } catch (const NeedsSignIn& error) {
      drop(connection, State::NeedsAuth, error.what());
      connection->close();
      throw;
    }
  }
}

// ---- Changes of the catalog

void Server::note_list_changed() {
  const std::lock_guard lock(mutex_);
  is_outdated_ = true;
  if (!connection_ || std::exchange(has_updater_, true)) return;
  status_.is_updating = true;
  context_.workers.start([self = shared_from_this()] { self->update_catalog(); });
}

void Server::update_catalog() {
  constexpr int kImmediateUpdates = 3;
  std::unique_lock lock(mutex_);
  for (int updates = 0; connection_ && std::exchange(is_outdated_, false); ++updates) {
    const auto connection = connection_;
    // A server that never stops announcing changes is asked once a second, and no turn waits for it.
    const bool is_throttled = updates >= kImmediateUpdates;
    status_.is_updating = !is_throttled;
    lock.unlock();
    std::shared_ptr<const Catalog> catalog;
    try {
      if (is_throttled) context_.host.sleep(Millis(1000));
      catalog = std::make_shared<Catalog>(fetch_catalog(*connection, config_.is_http(), {}));
    } catch (const sdk::Error&) {
      // The earlier catalog stays.
    }
    lock.lock();
    if (catalog && connection_ == connection) status_.catalog = catalog;
  }
  status_.is_updating = false;
  has_updater_ = false;
  lock.unlock();
  on_change_();
}

}  // namespace mcp
