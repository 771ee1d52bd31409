#include "config.hpp"

#include <fmt/core.h>
#include <piso/text.hpp>

namespace sandbox {
namespace {

using piso::sdk::Error;
using piso::sdk::Json;

constexpr std::string_view kDefaults =
#include "embedded/sandbox.json.inc"
    ;
constexpr std::string_view kSchema =
#include "embedded/sandbox.schema.json.inc"
    ;

/// A misspelt key is an error too, since the user would rely on a rule that is not in force.
void check_keys(const Json& values, const Path& file) {
  if (!values.is_object()) throw Error(fmt::format("{} must hold a JSON object", file.native()));
  const Json defaults = Json::parse(kDefaults);
  for (const auto& [key, value] : values.members()) {
    if (key == "$schema") continue;
    if (!defaults.contains(key)) {
      throw Error(fmt::format("{} has the unknown key \"{}\"; the keys are writable, readOnly, hidden and network",
                              file.native(), piso::sdk::one_line(key, 40)));
    }
    const auto is_path = [](const Json& item) { return !item.string().empty(); };
    if (key == "network" ? !value.is_boolean() : !value.is_array() || !std::ranges::all_of(value.items(), is_path)) {
      throw Error(fmt::format("in {}, \"{}\" must be {}", file.native(), key,
                              key == "network" ? "true or false" : "a list of paths"));
    }
  }
}

void add_paths(std::vector<Path>& paths, const Json& typed_paths, const Path& project) {
  for (const std::string& typed : typed_paths.strings()) {
    const bool is_from_home = typed == "~" || typed.starts_with("~/");
    if (typed.find_first_of("*$") != std::string::npos && !is_there(project / typed)) {
      throw Error(fmt::format("sandbox.json has the path \"{}\", but patterns and variables are not expanded there",
                              piso::sdk::one_line(typed, 200)));
    }
    paths.push_back(is_from_home ? Path(variable("HOME") + typed.substr(1)) : project / typed);
  }
}

void add_file(Config& config, const Json& values, const Path& project) {
  add_paths(config.writable, values["writable"], project);
  add_paths(config.read_only, values["readOnly"], project);
  add_paths(config.hidden, values["hidden"], project);
  config.network = values["network"].boolean(config.network);
}

/// A read-only path outside the project may uncover what is hidden.
Config tightening_part(Config wanted, const Path& project) {
  wanted.writable.clear();
  std::erase_if(wanted.read_only, [&](const Path& path) { return !is_within(real_path(path), real_path(project)); });
  return wanted;
}

}  // namespace

Config read_config(piso::sdk::Host host) {
  const piso::sdk::HostInfo info = host.info();
  const piso::sdk::Config own = host.config("sandbox", Json::parse(kDefaults), Json::parse(kSchema));
  if (own.broken) throw Error(fmt::format("{} is broken; mend or delete it", own.path));
  check_keys(own.values, own.path);
  Config config;
  add_file(config, own.values, info.cwd);

  const Path file = Path(info.cwd) / ".pi/sandbox.json";
  if (!is_there(file)) return config;
  const Json values = host.read_json_file(file.native());
  check_keys(values, file);
  if (info.project_trusted) {
    add_file(config, values, info.cwd);
    return config;
  }

  Config wanted;
  add_file(wanted, values, info.cwd);
  const Config granted = tightening_part(wanted, info.cwd);
  if (wanted.network || !wanted.writable.empty() || wanted.read_only != granted.read_only) {
    host.ui().warn(fmt::format("{} cannot loosen the sandbox, as the project is not trusted", file.native()));
  }
  std::ranges::copy(granted.read_only, std::back_inserter(config.read_only));
  std::ranges::copy(granted.hidden, std::back_inserter(config.hidden));
  config.network = config.network && values["network"].boolean(true);
  return config;
}

}  // namespace sandbox
