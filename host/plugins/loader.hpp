#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "plugins/hub.hpp"

namespace piso::plugins {

/// Brings plugins into a hub's registry, replaces them and, when it is destroyed, ends them.
class Loader {
 public:
  explicit Loader(Hub& hub) : hub_(hub) {}
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  ~Loader();

  /// Loads what the hub's selection finds now. A plugin that fails keeps its earlier instance, if it has one. Returns
  /// a message for each failure; a file that was merely discovered and is no plugin gets a warning instead.
  std::vector<std::string> load(const std::stop_token& stop);

 private:
  PluginPtr launch(const PluginSource& source, const std::stop_token& stop);
  void withdraw(const Plugin& plugin) const;
  /// Ends the instances that are no longer active, unless they are in the middle of something.
  void retire_inactive();
  void close(const std::vector<PluginPtr>& plugins);

  Hub& hub_;
  std::vector<PluginPtr> instances_;
};

}  // namespace piso::plugins
