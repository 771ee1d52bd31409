#include "plugins/methods/methods.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace piso::plugins {

Path Call::path(std::string_view key) const {
  const std::string typed = text(key);
  return typed.empty() ? Path() : resolve_path(typed, runtime.workspace().cwd);
}

std::size_t Call::choice(std::string_view key, const std::vector<std::string>& choices) const {
  const auto chosen = std::ranges::find(choices, string_field(parameters, key, choices.front()));
  if (chosen == choices.end()) throw Error("{} must be one of {}", key, join(choices, ", "));
  return static_cast<std::size_t>(chosen - choices.begin());
}

void Call::offer(Registration registration) const {
  registration.plugin = plugin.shared_from_this();
  hub.registry.add(std::move(registration));
  hub.warn_of_conflicts();
}

const std::vector<Method>& all_methods() {
  static const std::vector<Method> methods = [] {
    std::vector<Method> all;
    for (const auto group :
         {host_methods(), command_methods(), tool_methods(), session_methods(), model_methods(), ui_methods()}) {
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
