#include "mcp/servers/servers.hpp"

#include <algorithm>

namespace mcp {

void Servers::load() {
  Configuration configuration = load_configuration(context_);
  errors_ = std::move(configuration.errors);
  for (ServerConfig& config : configuration.servers) {
    servers_.push_back(std::make_shared<Server>(context_, std::move(config), on_change_));
  }
}

void Servers::start_all() const {
  for (const ServerPtr& server : servers_) server->start();
}

void Servers::close_all() {
  Workers closers;
  for (const ServerPtr& server : std::exchange(servers_, {})) closers.start([server] { server->retire(); });
  context_.host.unlocked([&] { closers.join(); });
  announced_.clear();
}

void Servers::reload(const std::string& name) {
  const ServerPtr earlier = find(name);
  const Configuration configuration = load_configuration(context_);
  const auto config = std::ranges::find(configuration.servers, name, &ServerConfig::name);
  if (config == configuration.servers.end()) fail("mcp.json no longer has a valid entry for {}", name);
  context_.host.unlocked([&] { earlier->retire(); });
  const auto place = std::ranges::find(servers_, earlier);
  if (place == servers_.end()) return;
  *place = std::make_shared<Server>(context_, *config, on_change_);
  (*place)->start();
}

ServerPtr Servers::find(const std::string& name) const {
  std::vector<std::string> names;
  for (const ServerPtr& server : servers_) {
    if (server->config().name == name) return server;
    names.push_back(server->config().name);
  }
  fail("there is no MCP server \"{}\"{}{}", shown(name), names.empty() ? "" : "; there are: ", sdk::join(names, ", "));
}

bool Servers::wait_while(const Filter& is_awaited, Millis max_wait) const {
  const auto deadline = Clock::now() + max_wait;
  const auto passes = [&](const ServerPtr& server) { return is_awaited(server->config(), server->status()); };
  while (std::ranges::any_of(servers_, passes)) {
    // The host's own sleep, since time in it does not count against an event handler.
    if (Clock::now() > deadline || !context_.host.sleep(Millis(5))) return false;
  }
  return true;
}

void Servers::wait_for_all() const {
  wait_while([](auto&, const Status& status) { return status.state == State::Connecting || status.is_updating; },
             std::chrono::hours(1));
}

void Servers::announce_problems() {
  std::vector<std::string> problems = errors_;
  for (const ServerPtr& server : servers_) {
    const Status status = server->status();
    const std::string subject = "MCP server " + server->config().name + ": ";
    if (status.state == State::Failed || status.state == State::NeedsAuth) problems.push_back(subject + status.error);
    if (const auto& omissions = status.catalog->omissions; !omissions.empty()) {
      const std::string others = fmt::format(" (`piso mcp list` names {} more)", omissions.size() - 1);
      problems.push_back(subject + omissions.front() + (omissions.size() > 1 ? others : ""));
    }
  }
  for (const std::string& problem : problems) {
    if (announced_.insert(problem).second) context_.host.ui().warn(problem);
  }
}

}  // namespace mcp
