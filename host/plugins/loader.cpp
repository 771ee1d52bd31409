#include "plugins/loader.hpp"

#include <algorithm>

#include "plugins/authoring/compiler.hpp"
#include "plugins/boundary/crash_notice.hpp"
#include "plugins/boundary/helper_process.hpp"
#include "plugins/boundary/library.hpp"

namespace piso::plugins {
namespace {

/// One plugin's way through a load. Once a step has failed, the later ones are skipped.
struct Attempt {
  PluginSource source;
  PluginPtr plugin;
  std::string failure;
  bool is_no_plugin = false;

  template <typename Step>
  void take(const Step& step) {
    try {
      if (failure.empty()) step();
    } catch (const std::exception& error) {
      failure = fmt::format("cannot load the plugin {}: {}", source.file.native(), error.what());
      is_no_plugin = dynamic_cast<const NotAPlugin*>(&error) != nullptr;
    }
  }
};

/// A required plugin that is missing counts as one that failed to load, so that a reload never drops it unasked.
std::vector<Attempt> attempts_for(const std::vector<PluginSource>& sources, std::vector<std::string> missing,
                                  const std::vector<PluginPtr>& active) {
  std::vector<Attempt> attempts;
  for (const PluginSource& source : sources) {
    if (!source.disabled) attempts.push_back({source});
  }
  for (const PluginPtr& plugin : active) {
    const bool is_gone = std::ranges::count(sources, plugin->name(), &PluginSource::name) == 0;
    if (plugin->source().required && is_gone && std::ranges::count(missing, plugin->name()) == 0) {
      missing.push_back(plugin->name());
    }
  }
  for (const std::string& name : missing) {
    attempts.push_back({.source = {.name = name, .required = true}, .failure = "cannot find the plugin " + name});
  }
  return attempts;
}

std::unique_ptr<Endpoint> make_endpoint(const Hub& hub, const PluginSource& source, const Path& binary,
                                        EndpointListeners listeners) {
  const InstallTree& tree = hub.runtime.tree();
  std::error_code missing;
  const bool bundled = source.origin == PluginSource::Origin::Bundled ||
                       fs::equivalent(source.file.parent_path(), tree.bundled_plugins(), missing);
  const bool listed = std::ranges::count(hub.runtime.settings()->in_process_plugins, source.name) > 0;
  if (!bundled && !listed && !hub.selection.in_process) {
    return std::make_unique<HelperProcess>(tree.helper("piso-plugin-helper"), binary, std::move(listeners));
  }
  name_crashing_plugins();
  const auto loading = bundled && !hub.loaded ? Library::Loading::InPlace : Library::Loading::PrivateCopy;
  return std::make_unique<Library>(binary, loading, std::move(listeners.call));
}

}  // namespace

Loader::~Loader() {
  const std::vector<PluginPtr> active = hub_.registry.active();
  hub_.registry.activate({});
  for (const Retiring& retiring : retiring_) retiring.plugin->begin_closing();
  close(active);
  retiring_.clear();
}

std::vector<std::string> Loader::load(const std::stop_token& stop, const std::function<void()>& on_opened) {
  const std::vector<PluginPtr> before = hub_.registry.active();
  const std::vector<PluginSource> sources = discover_plugins(hub_.runtime, hub_.selection);
  std::vector<Attempt> attempts = attempts_for(sources, missing_required_plugins(hub_.runtime, sources), before);
  described_flags_.clear();
  for (const PluginSource& source : sources) std::ranges::copy(source.flags, std::back_inserter(described_flags_));

  // Every helper process is on its way before the first is waited for.
  for (Attempt& attempt : attempts) attempt.take([&] { attempt.plugin = launch(attempt.source, stop); });
  for (Attempt& attempt : attempts) attempt.take([&] { attempt.plugin->open(); });
  if (on_opened) on_opened();
  for (Attempt& attempt : attempts) attempt.take([&] { attempt.plugin->start(); });

  lacks_a_required_plugin_ = false;
  std::vector<PluginPtr> after;
  std::vector<PluginPtr> failed;
  std::vector<std::string> failures;
  for (const Attempt& attempt : attempts) {
    const auto earlier = std::ranges::find(before, attempt.source.name, &Plugin::name);
    if (attempt.plugin && !attempt.failure.empty()) failed.push_back(attempt.plugin);
    if (attempt.failure.empty()) {
      after.push_back(attempt.plugin);
      if (const std::string& shared = attempt.plugin->manifest().shared_state; hub_.loaded && !shared.empty()) {
        hub_.runtime.warn()(fmt::format("the plugin {} keeps from its earlier build {}; restart piso to be rid of that",
                                        attempt.source.name, shared));
      }
    } else if (earlier != before.end()) {
      after.push_back(*earlier);
      failures.push_back(fmt::format("{}\nThe earlier build of {} stays.", attempt.failure, attempt.source.name));
    } else if (attempt.source.required) {
      lacks_a_required_plugin_ = true;
      failures.push_back(fmt::format("{0}\n{1} is required. To run without it: piso plugin disable {1}",
                                     attempt.failure, attempt.source.name));
    } else if (attempt.is_no_plugin && !attempt.source.is_named_by_user()) {
      hub_.runtime.warn()(attempt.failure);
    } else {
      failures.push_back(attempt.failure);
    }
  }

  std::vector<PluginPtr> replaced = before;
  std::erase_if(replaced, [&](const PluginPtr& plugin) { return std::ranges::count(after, plugin) > 0; });
  hub_.registry.activate(after);
  hub_.registry_changed();
  close(failed);
  retire(replaced);
  for (const PluginPtr& plugin : after) plugin->activate();
  hub_.loaded = true;
  return failures;
}

PluginPtr Loader::launch(const PluginSource& source, const std::stop_token& stop) {
  const Path extension = source.file.extension();
  if (extension == ".ts" || extension == ".js" || extension == ".mjs") {
    throw NotAPlugin("it is an extension for pi; piso loads shared objects, and C or C++ source files");
  }
  const Path binary =
      is_source_file(source.file) ? compile_cached(hub_.runtime, source.file, BuildKind::Quick, stop) : source.file;
  const Millis limit = hub_.runtime.settings()->plugin_timeout;
  return std::make_shared<Plugin>(
      hub_, hub_.watchdog, source, limit > Millis(0) ? std::optional(limit) : std::nullopt,
      [&](EndpointListeners listeners) { return make_endpoint(hub_, source, binary, std::move(listeners)); });
}

void Loader::retire(const std::vector<PluginPtr>& plugins) {
  retiring_.remove_if(
      [](const Retiring& done) { return done.closed.wait_for(Millis(0)) == std::future_status::ready; });
  std::vector<PluginPtr> idle;
  for (const PluginPtr& plugin : plugins) {
    plugin->retire();
    if (plugin->is_idle()) {
      idle.push_back(plugin);
      continue;
    }
    retiring_.push_back({plugin, std::async(std::launch::async, [this, plugin] {
                           plugin->wait_until_idle();
                           close({plugin});
                         })});
  }
  close(idle);
}

void Loader::close(const std::vector<PluginPtr>& plugins) const {
  // In two passes, so that their helpers wind up at the same time.
  for (const PluginPtr& plugin : plugins) plugin->begin_closing();
  for (const PluginPtr& plugin : plugins) {
    plugin->finish_closing();
    hub_.registry.forget(*plugin);
  }
}

}  // namespace piso::plugins
