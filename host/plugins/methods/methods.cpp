#include "plugins/methods/methods.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace piso::plugins {

Path Call::path(std::string_view key) const {
  const std::string typed = text(key);
  return typed.empty() ? Path() : resolve_path(typed, runtime.workspace().cwd);
}

StyledLines Call::lines(std::string_view key) const { return checked_lines(hub, plugin, (*this)[key]); }

void Call::add_registration(Registration registration) const {
  registration.plugin = plugin.shared_from_this();
  hub.registry.add(std::move(registration));
  hub.registry_changed();
}

bool Call::remove_registration(Registration::Kind kind, std::string_view name) const {
  if (!hub.registry.remove(plugin, kind, name)) return false;
  hub.registry_changed();
  return true;
}

const std::vector<Method>& all_methods() {
  static const std::vector<Method> methods = [] {
    std::vector<Method> all;
    for (const auto group : {host_methods(), command_methods(), tool_methods(), session_methods(),
                             session_control_methods(), model_methods(), provider_methods(), process_methods(),
                             network_methods(), sign_in_methods(), ui_methods(), dialog_methods()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return methods;
}

const Method& find_method(std::string_view name) {
  const auto found = std::ranges::find(all_methods(), name, &Method::name);
  if (found == all_methods().end()) throw Error("piso {} has no method {}", version(), name);
  return *found;
}

}  // namespace piso::plugins
