// An installed plugin is a copy of its shared object in an `extensions` folder. A file there records where each came
// from. A package of pi's with skills or prompts is installed as pi does it, by an entry in settings.json.
#include <thread>

#include "base/json.hpp"
#include "base/text.hpp"
#include "config/json_file.hpp"
#include "config/packages.hpp"
#include "plugins/authoring/build_tools.hpp"
#include "plugins/authoring/compiler.hpp"
#include "plugins/authoring/management.hpp"
#include "plugins/boundary/elf_check.hpp"
#include "plugins/boundary/endpoint.hpp"
#include "plugins/discovery.hpp"

namespace piso {
namespace {

constexpr std::string_view kGitPrefix = "git:";
constexpr std::size_t kMaxPluginBytes = 512 << 20;

/// Shared objects' bytes, by the plugins' names.
using PluginImages = std::map<std::string, std::string>;

Path origins_file(const Path& folder) { return folder / ".piso-origins.json"; }

/// A published file is often called `NAME-1.2-linux-x64.so`, and the next version must replace it.
std::string without_version(const std::string& stem) {
  for (std::size_t dash = stem.find('-', 1); dash != std::string::npos; dash = stem.find('-', dash + 1)) {
    const std::size_t digits = dash + (stem[dash + 1] == 'v' ? 2 : 1);
    const std::size_t end = stem.find_first_not_of("0123456789", digits);
    if (end != std::string::npos && end > digits && stem[end] == '.') return stem.substr(0, dash);
  }
  return stem;
}

struct GitSource {
  std::string url;
  std::string ref;

  /// An @ before the path belongs to the user's name, as in `git@host:repository`.
  static GitSource parse(std::string_view text) {
    const std::size_t scheme = text.find("://");
    const std::size_t path = text.find_first_of(scheme == std::string_view::npos ? ":/" : "/",
                                                scheme == std::string_view::npos ? 0 : scheme + 3);
    const std::size_t at = text.find('@', path == std::string_view::npos ? 0 : path);
    GitSource source{std::string(text.substr(0, at)),
                     std::string(at == std::string_view::npos ? "" : text.substr(at + 1))};
    if (source.url.empty() || source.ref.starts_with('-')) throw Error("git:{} is not git:URL[@REF]", text);
    return source;
  }

  std::string repository_name() const {
    std::string_view name = url;
    while (name.ends_with('/')) name.remove_suffix(1);
    if (name.ends_with(".git")) name.remove_suffix(4);
    name = name.substr(name.find_last_of(":/") + 1);
    return name.empty() || name.starts_with('.') ? "plugin" : std::string(name);
  }
};

/// Turns what the user named into checked shared objects.
class PluginBuilder {
 public:
  PluginBuilder(const Runtime& runtime, std::stop_token stop)
      : runtime_(runtime), stop_(std::move(stop)), scratch_(runtime.workspace().agent_dir.cache_dir()) {}

  /// A clone lasts as long as the builder.
  Path fetch(const std::string& origin) const {
    Path path =
        origin.starts_with(kGitPrefix) ? clone(GitSource::parse(origin.substr(kGitPrefix.size()))) : Path(origin);
    if (!fs::exists(path)) throw Error("{} does not exist", path.string());
    return path;
  }

  PluginImages build(const Path& path, const std::string& origin) const {
    if (!fs::is_directory(path)) return from_file(path);
    if (fs::exists(path / "CMakeLists.txt")) return from_cmake(path);
    const Path named = plugins::plugin_file_at(path);
    if (!fs::is_directory(named)) return from_file(named);
    const std::vector<Path> files = plugins::plugin_files_in(path);
    if (files.size() == 1) return from_file(files.front());
    throw Error("{} has neither a CMakeLists.txt nor one .cpp, .c or .so file", origin);
  }

 private:
  Path clone(const GitSource& source) const {
    Path folder = scratch_ / "source" / source.repository_name();
    const Environment no_questions{{"GIT_TERMINAL_PROMPT", "0"}};
    plugins::run_build_tool({.argv = {"git", "clone", "--quiet", "--", source.url, folder},
                             .cwd = runtime_.workspace().cwd,
                             .environment = no_questions},
                            stop_);
    if (!source.ref.empty()) {
      plugins::run_build_tool({.argv = {"git", "checkout", "--quiet", source.ref, "--"}, .cwd = folder}, stop_);
    }
    return folder;
  }

  PluginImages from_file(const Path& file) const {
    try {
      std::string image = read_file(plugins::is_source_file(file)
                                        ? plugins::compile_cached(runtime_, file, plugins::BuildKind::Optimised, stop_)
                                        : file,
                                    kMaxPluginBytes);
      plugins::check_plugin_image(image);
      return {{file.extension() == ".so" ? without_version(file.stem()) : file.stem().string(), std::move(image)}};
    } catch (const Error& error) {
      throw Error("cannot install {}: {}", file.string(), error.what());
    }
  }

  PluginImages from_cmake(const Path& folder) const {
    const Path output = scratch_ / "build";
    plugins::run_build_tool({.argv = {"cmake", "-S", folder, "-B", output, "-DCMAKE_BUILD_TYPE=Release",
                                      "-DBUILD_TESTING=OFF", "-Dpiso_DIR=" + runtime_.tree().cmake_dir().string()}},
                            stop_);
    const std::string jobs = std::to_string(std::max(std::thread::hardware_concurrency(), 1U));
    plugins::run_build_tool({.argv = {"cmake", "--build", output, "--parallel", jobs}}, stop_);

    PluginImages images;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(output)) {
      if (entry.path().extension() != ".so") continue;
      std::string image = read_file(entry.path(), kMaxPluginBytes);
      try {
        plugins::check_plugin_image(image);
        images[entry.path().stem()] = std::move(image);
      } catch (const plugins::NotAPlugin& error) {
        runtime_.log().info(fmt::format("{} is not installed: {}", entry.path().string(), error.what()));
      }
    }
    if (images.empty()) throw Error("{} builds no plugin", folder.string());
    return images;
  }

  const Runtime& runtime_;
  std::stop_token stop_;
  plugins::ScratchFolder scratch_;
};

std::string install_into(const Path& folder, const PluginImages& images, const std::string& origin,
                         const std::string& installed_as = {}) {
  std::string report;
  for (const auto& built : images) {
    // One that was installed with its version in its name keeps that name, or it would be there twice.
    const std::string& name = without_version(installed_as) == built.first ? installed_as : built.first;
    const Path file = folder / (name + ".so");
    write_file_atomically(file, built.second, 0777);
    update_json_file(origins_file(folder), [&](Json& origins) { origins[name] = origin; });
    report += fmt::format("Installed {} as {}\n", name, file.string());
  }
  return report;
}

// ---- pi's packages

Path settings_folder(const Workspace& workspace, bool local) {
  return local ? workspace.project_dir() : workspace.agent_dir.root;
}

bool package_has(const Path& folder, const char* kind) { return !package_contents(folder, kind, {}).added.empty(); }

bool is_package(const Path& folder) {
  const bool is_plugin = fs::exists(folder / "CMakeLists.txt") || !plugins::plugin_files_in(folder).empty();
  return fs::is_directory(folder) && !is_plugin && (package_has(folder, "skills") || package_has(folder, "prompts"));
}

Json::iterator find_package(Json& packages, const std::string& source, const Path& config_folder) {
  const Path folder = package_folder(source, config_folder);
  return std::find_if(packages.begin(), packages.end(), [&](const Json& entry) {
    return package_folder(package_source(entry), config_folder) == folder;
  });
}

std::string add_package(const std::string& source, const Path& config_folder) {
  const Path folder = package_folder(source, config_folder);
  if (!is_package(folder)) {
    throw Error("{} has no skills or prompts, and piso cannot run TypeScript extensions", source);
  }
  const bool has_code = package_has(folder, "extensions");
  update_json_file(config_folder / "settings.json", [&](Json& settings) {
    Json& packages = settings["packages"];
    if (const auto known = find_package(packages, source, config_folder); known != packages.end()) {
      Json& stored_source = known->is_object() ? (*known)["source"] : *known;
      stored_source = source;
    } else {
      // pi shares the file, and must not begin to run code that nobody has set up for it.
      packages.push_back(has_code ? Json{{"source", source}, {"extensions", Json::array()}} : Json(source));
    }
  });
  return fmt::format("Installed the skills and prompts of {}\n{}", source,
                     has_code ? "It also has TypeScript extensions, which piso cannot run.\n" : "");
}

std::string install_from_npm(const std::string& source, const Path& config_folder, const std::stop_token& stop) {
  plugins::run_build_tool({.argv = {"npm", "install", "--ignore-scripts", "--legacy-peer-deps", "--prefix",
                                    config_folder / "npm", "--", source.substr(4)}},
                          stop);
  return add_package(source, config_folder);
}

std::string install_from_folder(const Runtime& runtime, const std::string& origin, bool local,
                                const std::stop_token& stop) {
  const PluginBuilder builder(runtime, stop);
  const Path path = builder.fetch(origin);
  if (!is_package(path)) {
    return install_into(plugins::extensions_folder(runtime.workspace(), local), builder.build(path, origin), origin);
  }
  const Path config_folder = settings_folder(runtime.workspace(), local);
  const Path place = package_folder(origin, config_folder);
  if (!fs::exists(place)) {
    make_directories(place.parent_path());
    fs::copy(path, place, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  } else if (origin.starts_with(kGitPrefix)) {
    // The checkout may hold pi's dependencies, or the user's edits.
    plugins::run_build_tool({.argv = {"git", "fetch", "--quiet", path, "HEAD"}, .cwd = place}, stop);
    plugins::run_build_tool({.argv = {"git", "reset", "--quiet", "--keep", "FETCH_HEAD"}, .cwd = place}, stop);
  }
  return add_package(origin, config_folder);
}

/// False if the settings do not name it.
bool remove_package(const std::string& source, const Path& config_folder) {
  const Path file = config_folder / "settings.json";
  Json packages = field(read_json_file(file).value_or(Json()), "packages");
  if (find_package(packages, source, config_folder) == packages.end()) return false;
  update_json_file(file, [&](Json& settings) {
    Json& current = settings["packages"];
    if (const auto known = find_package(current, source, config_folder); known != current.end()) current.erase(known);
  });
  return true;
}

/// A path becomes absolute, and a URL gets the prefix of git.
std::string origin_of_source(const std::string& source, const Path& cwd) {
  // `git://host` is a URL as it stands.
  const bool is_url = contains(source, "://") && (source.starts_with("git://") || !source.starts_with(kGitPrefix));
  if (is_url) return std::string(kGitPrefix) + source;
  return source.starts_with(kGitPrefix) || source.starts_with("npm:") ? source : resolve_path(source, cwd).string();
}

}  // namespace

std::string install_plugin(const Runtime& runtime, const std::string& source, bool local, const std::stop_token& stop) {
  const Workspace& workspace = runtime.workspace();
  const std::string origin = origin_of_source(source, workspace.cwd);
  const std::string report = origin.starts_with("npm:")
                                 ? install_from_npm(origin, settings_folder(workspace, local), stop)
                                 : install_from_folder(runtime, origin, local, stop);
  return local && !workspace.trusted ? report + "It loads once this project is trusted.\n" : report;
}

std::string remove_plugin(const Runtime& runtime, const std::string& name, bool local) {
  const Path folder = plugins::extensions_folder(runtime.workspace(), local);
  // Only a shared object: a source file there may be the author's one copy.
  const Path file = folder / (name + ".so");
  if ((contains(name, "/") || !fs::exists(file)) &&
      remove_package(origin_of_source(name, runtime.workspace().cwd), settings_folder(runtime.workspace(), local))) {
    return fmt::format("Removed {} from the settings\n", name);
  }
  if (!local && !fs::exists(file) &&
      fs::exists(plugins::extensions_folder(runtime.workspace(), true) / file.filename())) {
    throw Error("{} is installed in this project: add -l", name);
  }
  if (contains(name, "/") || !fs::remove(file)) {
    throw Error("there is no {}.so in {}; `piso plugin disable {}` turns off any plugin", name, folder.string(), name);
  }
  if (fs::exists(origins_file(folder))) {
    update_json_file(origins_file(folder), [&](Json& origins) { origins.erase(name); });
  }
  return fmt::format("Removed {}\n", file.string());
}

std::string update_plugins(const Runtime& runtime, const std::string& name, const std::stop_token& stop) {
  std::string report;
  std::vector<std::string> failures;
  for (const bool local : {false, true}) {
    // Building runs the code that a project's record points to.
    if (local && !runtime.workspace().trusted) continue;
    const Path folder = plugins::extensions_folder(runtime.workspace(), local);
    const Json origins = read_json_file(origins_file(folder)).value_or(Json::object());
    for (const auto& origin : origins.items()) {
      if (!name.empty() && origin.key() != name) continue;
      try {
        const PluginBuilder builder(runtime, stop);
        const std::string source = required_string(origins, origin.key());
        report += install_into(folder, builder.build(builder.fetch(source), source), source, origin.key());
      } catch (const Error& error) {
        failures.push_back(fmt::format("{} stays as it was: {}", origin.key(), error.what()));
      }
    }
  }
  if (!failures.empty()) throw Error("{}{}", report, join(failures, "\n"));
  if (report.empty() && !name.empty()) throw Error("{} was not installed with `piso install`", name);
  return report.empty() ? "No plugin was installed with `piso install`.\n" : report;
}

}  // namespace piso
