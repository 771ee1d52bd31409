#include "bubblewrap.hpp"

#include <piso/json.hpp>
#include <piso/text.hpp>
#include <unistd.h>

namespace sandbox {
namespace {

using Arguments = std::vector<std::string>;

void add(Arguments& arguments, std::initializer_list<std::string> more) { arguments.insert(arguments.end(), more); }

/// A folder without permissions gives a clearer error than an empty one, but some must let a command pass through.
std::string mode_of_hidden_folder(const Path& folder, const FileRules& rules) {
  if (folder == "/run") return "0555";  // Many programs look into it, and cope better with finding nothing.
  const auto next = rules.all().upper_bound(folder);
  return next != rules.all().end() && is_within(next->first, folder) ? "0111" : "0000";
}

void add_mount(Arguments& arguments, const Path& path, Access access, const Confinement& confinement) {
  switch (access) {
    case Access::ReadOnly: return add(arguments, {"--ro-bind", path, path});
    case Access::Writable: return add(arguments, {"--bind", path, path});
    case Access::Replaced: return add(arguments, {"--bind", confinement.temp_folder, path});
    case Access::Hidden:
      // A plain bind forbids devices, so that opening this one fails with "Permission denied".
      if (!is_folder(path)) return add(arguments, {"--ro-bind", "/dev/null", path});
      return add(arguments, {"--perms", mode_of_hidden_folder(path, confinement.rules), "--tmpfs", path});
  }
}

}  // namespace

Path find_bubblewrap(const FileRules& rules) {
  const std::string search_path = variable("PATH");
  for (const Path folder : piso::sdk::split(search_path, ':')) {
    const Path program = folder / "bwrap";
    if (!folder.is_absolute() || access(program.c_str(), X_OK) != 0) continue;
    const auto is_writable = [&](const Path& path) { return rules.access_to(real_path(path)) == Access::Writable; };
    if (!is_writable(folder) && !is_writable(program)) return real_path(program);
  }
  throw piso::sdk::Error(
      "bubblewrap is not installed, or `bwrap` is not on the PATH; install it with `apt install bubblewrap`");
}

std::vector<std::string> bubblewrap_arguments(const Confinement& confinement) {
  // Without the drop, root would keep the capability to mount.
  Arguments arguments{"--unshare-all", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"};
  if (confinement.network) add(arguments, {"--share-net"});
  for (const auto& [path, access] : confinement.rules.all()) add_mount(arguments, path, access, confinement);

  add(arguments, {"--setenv", "TMPDIR", "/tmp"});
  // Many compilers fail if they cannot write to their cache.
  const std::string cache = variable("XDG_CACHE_HOME");
  if (confinement.rules.access_to(real_path(cache.empty() ? variable("HOME") + "/.cache" : cache)) !=
      Access::Writable) {
    add(arguments, {"--setenv", "XDG_CACHE_HOME", "/tmp/.cache"});
  }
  add(arguments, {"--chdir", confinement.cwd, "--"});
  return arguments;
}

}  // namespace sandbox
