#include "plugins/hub.hpp"

#include <algorithm>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {

MethodKind Hub::kind_of(std::string_view method) const { return find_method(method).kind; }

std::string Hub::run_method(Plugin& plugin, std::string_view name, const Json& parameters, const CallOrigin& origin) {
  const Method& method = find_method(name);
  // An unknown parameter is no error: the plugin may be built for a later piso, or an earlier one may have let it pass.
  const std::vector<std::string_view> known = split(method.parameters, ' ');
  for (const auto& parameter : parameters.items()) {
    if (std::ranges::count(known, parameter.key()) > 0) continue;
    const auto meant = nearest_spelling(parameter.key(), {known.begin(), known.end()});
    warn_once(plugin, fmt::format("{} has no parameter {}{}", name, one_line(parameter.key(), 80),
                                  meant && !meant->empty() ? "; did you mean " + *meant + '?' : ""));
  }
  return method.run({*this, runtime, plugin, parameters, origin.stop, origin.may_change_session}).json;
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

void Hub::warn_once(const Plugin& plugin, std::string_view problem) {
  const std::string line = fmt::format("plugin {}: {}", plugin.name(), problem);
  if (warnings_.with([&](auto& told) { return told.insert(line).second; })) runtime.warn()(line);
}

void Hub::registry_changed() {
  effects.update();
  for (const std::string& line : registry.take_conflicts()) runtime.warn()(line);
}

}  // namespace piso::plugins
