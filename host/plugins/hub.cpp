#include "plugins/hub.hpp"

#include "base/text.hpp"

namespace piso::plugins {

FlagValues Hub::flags() const {
  const std::lock_guard lock(mutex_);
  return flags_;
}

void Hub::set_flags(FlagValues values) {
  const std::lock_guard lock(mutex_);
  flags_ = std::move(values);
}

void Hub::report(const Plugin& plugin, std::string_view purpose, std::string_view problem) const {
  const std::string error = strip_controls(problem);
  const std::string line = fmt::format("plugin {} failed in {}: {}", plugin.name(), purpose, error);
  if (!loaded || subcommand != nullptr) return runtime.warn()(line);
  runtime.log().error(line);
  runtime.bus().emit(event::ExtensionError{plugin.name(), plugin.source().file, std::string(purpose), error});
}

void Hub::log(const Plugin& plugin, std::string_view line) const {
  runtime.log().info(fmt::format("[{}] {}", plugin.name(), line));
}

void Hub::warn_of_conflicts() {
  for (const std::string& line : registry.take_conflicts()) runtime.warn()(line);
}

}  // namespace piso::plugins
