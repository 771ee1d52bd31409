#pragma once

#include <functional>
#include <future>
#include <list>
#include <stop_token>
#include <string>
#include <vector>

#include "plugins/hub.hpp"

namespace piso::plugins {

/// Takes a hub's plugins through their states. A load is one transaction: the new instances start beside the old, the
/// registry swaps them all at once, and only then does anything that they registered take effect.
class Loader {
 public:
  explicit Loader(Hub& hub) : hub_(hub) {}
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  ~Loader();

  /// Loads what the hub's selection finds now. A plugin that fails keeps its earlier instance, if it has one. Returns
  /// a message for each failure; a file that was merely discovered and is no plugin gets a warning instead.
  /// `on_opened` is called when the files are open, before any plugin starts.
  std::vector<std::string> load(const std::stop_token& stop, const std::function<void()>& on_opened = {});

  // As of the last load.
  /// The flags in the plugins' NAME.plugin.json files, whether those plugins are loaded or not.
  const std::vector<FlagSpec>& described_flags() const { return described_flags_; }
  bool lacks_a_required_plugin() const { return lacks_a_required_plugin_; }

 private:
  /// An instance that has been replaced in the middle of something. A thread closes it when that has ended.
  struct Retiring {
    PluginPtr plugin;
    std::future<void> closed;
  };

  PluginPtr launch(const PluginSource& source, const std::stop_token& stop);
  void retire(const std::vector<PluginPtr>& plugins);
  void close(const std::vector<PluginPtr>& plugins) const;

  Hub& hub_;
  std::list<Retiring> retiring_;
  std::vector<FlagSpec> described_flags_;
  bool lacks_a_required_plugin_ = false;
};

}  // namespace piso::plugins
