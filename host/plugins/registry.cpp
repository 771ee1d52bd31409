#include "plugins/registry.hpp"

#include <algorithm>
#include <utility>

namespace piso::plugins {
namespace {

/// What happens when registrations of one kind have the same name.
enum class Sharing {
  All,           ///< All of them count.
  OnePerPlugin,  ///< A plugin's later one replaces its earlier.
  LastPlugin,    ///< Likewise, and of several plugins only the one that loaded last counts.
};

struct KindFacts {
  Registration::Kind kind;
  std::string_view name;
  Sharing sharing;
};

const KindFacts& facts_of(Registration::Kind kind) {
  using Kind = Registration::Kind;
  static constexpr KindFacts kKinds[] = {
      {Kind::Event, "event", Sharing::All},
      {Kind::Channel, "channel", Sharing::All},
      {Kind::MockResponder, "mock responder", Sharing::All},
      {Kind::PromptSection, "prompt section", Sharing::OnePerPlugin},
      {Kind::Status, "status", Sharing::OnePerPlugin},
      {Kind::Widget, "widget", Sharing::OnePerPlugin},
      {Kind::WorkingIndicator, "working indicator", Sharing::OnePerPlugin},
      {Kind::ThinkingLabel, "thinking label", Sharing::OnePerPlugin},
      {Kind::Tool, "tool", Sharing::LastPlugin},
      {Kind::Command, "command", Sharing::LastPlugin},
      {Kind::Completer, "completer", Sharing::LastPlugin},
      {Kind::KeyFilter, "key filter", Sharing::LastPlugin},
      {Kind::Shortcut, "shortcut", Sharing::LastPlugin},
      {Kind::Flag, "flag", Sharing::LastPlugin},
      {Kind::Subcommand, "subcommand", Sharing::LastPlugin},
      {Kind::Renderer, "renderer", Sharing::LastPlugin},
      {Kind::Provider, "provider", Sharing::LastPlugin},
  };
  return *std::ranges::find(kKinds, kind, &KindFacts::kind);
}

auto is_registration(Registration::Kind kind, std::string_view name) {
  return [=](const RegistrationPtr& entry) { return entry->kind == kind && entry->name == name; };
}

}  // namespace

std::string_view name_of(Registration::Kind kind) { return facts_of(kind).name; }

void Registry::add(Registration registration) {
  const auto entry = std::make_shared<const Registration>(std::move(registration));
  const Lock lock(mutex_);
  Registrations& own = by_plugin_[entry->plugin.get()];
  const auto earlier = std::ranges::find_if(own, is_registration(entry->kind, entry->name));
  if (earlier != own.end() && facts_of(entry->kind).sharing != Sharing::All) {
    *earlier = entry;
  } else {
    own.push_back(entry);
  }
  if (std::ranges::count(active_, entry->plugin) > 0) rebuild_index();
}

bool Registry::remove(const Plugin& plugin, Kind kind, std::string_view name) {
  const Lock lock(mutex_);
  if (std::erase_if(by_plugin_[&plugin], is_registration(kind, name)) == 0) return false;
  rebuild_index();
  return true;
}

void Registry::forget(const Plugin& plugin) {
  const Lock lock(mutex_);
  by_plugin_.erase(&plugin);
}

void Registry::activate(std::vector<PluginPtr> plugins) {
  const Lock lock(mutex_);
  active_ = std::move(plugins);
  rebuild_index();
}

std::vector<PluginPtr> Registry::active() const {
  const Lock lock(mutex_);
  return active_;
}

bool Registry::has(Kind kind, std::string_view name) const {
  const Lock lock(mutex_);
  const auto entries = visible_.find(kind);
  return entries != visible_.end() && std::ranges::any_of(entries->second, is_registration(kind, name));
}

Registrations Registry::named(Kind kind, std::string_view name) const {
  const Lock lock(mutex_);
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
  const Lock lock(mutex_);
  return visible_.contains(kind) ? visible_.at(kind) : Registrations();
}

Registrations Registry::with_effects() const {
  const Lock lock(mutex_);
  Registrations found;
  for (const auto& [kind, entries] : visible_) {
    for (const RegistrationPtr& entry : entries) {
      if (!entry->apply) continue;
      std::erase_if(found, is_registration(kind, entry->name));
      found.push_back(entry);
    }
  }
  return found;
}

Registrations Registry::of(const Plugin& plugin) const {
  const Lock lock(mutex_);
  return by_plugin_.contains(&plugin) ? by_plugin_.at(&plugin) : Registrations();
}

std::vector<std::string> Registry::take_conflicts() {
  const Lock lock(mutex_);
  std::vector<std::string> news;
  for (auto& [line, told] : conflicts_) {
    if (!std::exchange(told, true)) news.push_back(line);
  }
  return news;
}

void Registry::rebuild_index() {
  visible_.clear();
  for (const PluginPtr& plugin : active_) {
    for (const RegistrationPtr& entry : by_plugin_[plugin.get()]) {
      Registrations& peers = visible_[entry->kind];
      const auto rival = facts_of(entry->kind).sharing == Sharing::LastPlugin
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
