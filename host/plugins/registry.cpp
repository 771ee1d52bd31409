#include "plugins/registry.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace piso::plugins {
namespace {

auto is_registration(Registration::Kind kind, std::string_view name) {
  return [=](const RegistrationPtr& entry) { return entry->kind == kind && entry->name == name; };
}

}  // namespace

std::string_view name_of(Registration::Kind kind) {
  constexpr std::array kNames{"event",   "channel",  "mock responder", "prompt section", "status",   "widget",  "tool",
                              "command", "shortcut", "flag",           "subcommand",     "renderer", "provider"};
  return kNames.at(static_cast<std::size_t>(kind));
}

void Registry::add(Registration registration) {
  const auto entry = std::make_shared<const Registration>(std::move(registration));
  const std::lock_guard lock(mutex_);
  Registrations& own = by_plugin_[entry->plugin.get()];
  const auto earlier = std::ranges::find_if(own, is_registration(entry->kind, entry->name));
  if (earlier != own.end() && entry->kind >= Kind::PromptSection) {
    *earlier = entry;
  } else {
    own.push_back(entry);
  }
  if (std::ranges::count(active_, entry->plugin) > 0) index();
}

bool Registry::remove(const Plugin& plugin, Kind kind, std::string_view name) {
  const std::lock_guard lock(mutex_);
  if (std::erase_if(by_plugin_[&plugin], is_registration(kind, name)) == 0) return false;
  index();
  return true;
}

void Registry::forget(const Plugin& plugin) {
  const std::lock_guard lock(mutex_);
  by_plugin_.erase(&plugin);
}

void Registry::activate(std::vector<PluginPtr> plugins) {
  const std::lock_guard lock(mutex_);
  active_ = std::move(plugins);
  index();
}

std::vector<PluginPtr> Registry::active() const {
  const std::lock_guard lock(mutex_);
  return active_;
}

bool Registry::has(Kind kind, std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto entries = visible_.find(kind);
  return entries != visible_.end() && std::ranges::any_of(entries->second, is_registration(kind, name));
}

Registrations Registry::named(Kind kind, std::string_view name) const {
  const std::lock_guard lock(mutex_);
  Registrations found;
  if (const auto entries = visible_.find(kind); entries != visible_.end()) {
    std::ranges::copy_if(entries->second, std::back_inserter(found), is_registration(kind, name));
  }
  return found;
}

RegistrationPtr Registry::find(Kind kind, std::string_view name) const {
  const Registrations found = named(kind, name);
  return found.empty() ? nullptr : found.back();
}

Registrations Registry::all(Kind kind) const {
  const std::lock_guard lock(mutex_);
  return visible_.contains(kind) ? visible_.at(kind) : Registrations();
}

Registrations Registry::of(const Plugin& plugin) const {
  const std::lock_guard lock(mutex_);
  return by_plugin_.contains(&plugin) ? by_plugin_.at(&plugin) : Registrations();
}

std::vector<std::string> Registry::take_conflicts() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> news;
  for (auto& [line, told] : conflicts_) {
    if (!std::exchange(told, true)) news.push_back(line);
  }
  return news;
}

void Registry::index() {
  visible_.clear();
  for (const PluginPtr& plugin : active_) {
    for (const RegistrationPtr& entry : by_plugin_[plugin.get()]) {
      Registrations& peers = visible_[entry->kind];
      const auto rival = entry->kind >= Kind::Tool
                             ? std::ranges::find_if(peers, is_registration(entry->kind, entry->name))
                             : peers.end();
      if (rival == peers.end()) {
        peers.push_back(entry);
        continue;
      }
      conflicts_.emplace(fmt::format("the plugins {0} and {1} both have the {2} {3}; {1} loads later, so it wins",
                                     (*rival)->plugin->name(), plugin->name(), name_of(entry->kind), entry->name),
                         false);
      *rival = entry;
    }
  }
}

}  // namespace piso::plugins
