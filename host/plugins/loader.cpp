#include "plugins/loader.hpp"

#include <algorithm>

#include "plugins/authoring/compiler.hpp"

namespace piso::plugins {
namespace {

struct Attempt {
  PluginSource source;
  PluginPtr plugin;
  std::string failure;
  bool refused = false;

  template <typename Step>
  void take(const Step& step) {
    try {
      if (failure.empty()) step();
    } catch (const std::exception& error) {
      failure = fmt::format("cannot load the plugin {}: {}", source.file.native(), error.what());
      refused = dynamic_cast<const Refusal*>(&error) != nullptr;
    }
  }
};

Plugin::Placement placement_of(const PluginSource& source, const Hub& hub) {
  std::error_code missing;
  const bool bundled = source.origin == PluginSource::Origin::Bundled ||
                       fs::equivalent(source.file.parent_path(), hub.runtime.tree().bundled_plugins(), missing);
  if (bundled && !hub.loaded) return Plugin::Placement::InPlace;
  const bool listed = std::ranges::count(hub.runtime.settings()->in_process_plugins, source.name) > 0;
  return bundled || listed || hub.selection.in_process ? Plugin::Placement::InProcess : Plugin::Placement::Helper;
}

}  // namespace

Loader::~Loader() {
  hub_.registry.activate({});
  close(std::vector(instances_));
}

std::vector<std::string> Loader::load(const std::stop_token& stop) {
  std::vector<Attempt> attempts;
  for (PluginSource& source : discover_plugins(hub_.runtime, hub_.selection)) {
    if (!source.disabled) attempts.push_back({std::move(source)});
  }
  // Every helper process is on its way before the first is waited for.
  for (Attempt& attempt : attempts) attempt.take([&] { attempt.plugin = launch(attempt.source, stop); });
  for (Attempt& attempt : attempts) attempt.take([&] { attempt.plugin->start(); });

  const std::vector<PluginPtr> before = hub_.registry.active();
  std::vector<PluginPtr> after;
  std::vector<std::string> failures;
  for (const Attempt& attempt : attempts) {
    const auto earlier = std::ranges::find(before, attempt.source.name, &Plugin::name);
    if (attempt.failure.empty()) {
      after.push_back(attempt.plugin);
    } else if (earlier != before.end()) {
      after.push_back(*earlier);
      failures.push_back(fmt::format("{}\nThe earlier build of {} stays.", attempt.failure, attempt.source.name));
    } else if (attempt.refused && !attempt.source.is_required()) {
      hub_.runtime.warn()(attempt.failure);
    } else {
      failures.push_back(attempt.failure);
    }
  }
  hub_.registry.activate(std::move(after));
  retire_inactive();
  hub_.warn_of_conflicts();
  hub_.loaded = true;
  return failures;
}

PluginPtr Loader::launch(const PluginSource& source, const std::stop_token& stop) {
  const Path extension = source.file.extension();
  if (extension == ".ts" || extension == ".js" || extension == ".mjs") {
    throw Refusal("it is an extension for pi; piso loads shared objects, and C or C++ source files");
  }
  const Path binary = is_source_file(source.file) ? compile_cached(hub_.runtime, source.file, stop) : source.file;
  return instances_.emplace_back(std::make_shared<Plugin>(hub_, source, binary, placement_of(source, hub_)));
}

void Loader::retire_inactive() {
  const std::vector<PluginPtr> active = hub_.registry.active();
  std::vector<PluginPtr> finished;
  for (const PluginPtr& plugin : instances_) {
    if (std::ranges::count(active, plugin) > 0) continue;
    plugin->timers().close();
    withdraw(*plugin);
    if (plugin->is_idle()) finished.push_back(plugin);
  }
  close(finished);
}

void Loader::withdraw(const Plugin& plugin) const {
  using Kind = Registration::Kind;
  for (const RegistrationPtr& entry : hub_.registry.of(plugin)) {
    if (hub_.registry.has(entry->kind, entry->name)) continue;
    if (entry->kind == Kind::Provider) hub_.runtime.models().registry().remove_provider(entry->name);
    if (entry->kind == Kind::Status) hub_.runtime.ui()->set_status(entry->name, "");
    if (entry->kind == Kind::Widget) hub_.runtime.ui()->set_widget(entry->name, {}, WidgetPlacement::AboveEditor);
  }
}

void Loader::close(const std::vector<PluginPtr>& plugins) {
  for (const PluginPtr& plugin : plugins) plugin->begin_closing();
  for (const PluginPtr& plugin : plugins) {
    plugin->finish_closing();
    hub_.registry.forget(*plugin);
    std::erase(instances_, plugin);
  }
}

}  // namespace piso::plugins
