#include "config/packages.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "config/folders.hpp"
#include "config/json_file.hpp"

namespace piso {
namespace {

struct Package {
  std::string source;
  Path folder;
  Json entry;
};

/// `host/owner/repository`, of an address in any of git's forms.
std::string repository_path(std::string_view address) {
  const std::size_t scheme = address.find("://");
  if (scheme != address.npos) address.remove_prefix(scheme + 3);
  const std::size_t host_end = std::min(address.find_first_of(scheme == address.npos ? ":/" : "/"), address.size());
  std::string_view host = address.substr(0, host_end);
  host.remove_prefix(host.find('@') + 1);
  std::string_view path = address.substr(host_end);
  path = path.substr(0, path.find_first_of("@#"));
  while (path.ends_with('/')) path.remove_suffix(1);
  if (path.ends_with(".git")) path.remove_suffix(4);
  return std::string(host.substr(0, host.find(':'))) + '/' + std::string(path.substr(path.empty() ? 0 : 1));
}

Path inside(const Path& root, const std::string& relative) {
  const Path path = Path(relative).relative_path();
  if (path.empty() || std::ranges::count(path, Path("..")) > 0) throw Error("\"{}\" names no package", relative);
  return root / path;
}

/// A file that cannot be read counts as empty: the loader of the settings names its fault, and pi passes over a
/// manifest's.
Json object_in_file(const Path& file) try { return read_json_file(file).value_or(Json()); } catch (const Error&) {
  return {};
}

/// The project's come first, and each takes the place of the user's with the same identity.
std::vector<Package> installed_packages(const Workspace& workspace) {
  std::vector<Package> packages;
  std::vector<Path> identities;
  for (const Path& config_folder : workspace.config_folders()) {
    const Json settings = object_in_file(config_folder / "settings.json");
    for (const Json& entry : field(settings, "packages")) {
      try {
        const std::string source = package_source(entry);
        const Path folder = package_folder(source, config_folder);
        const Path identity = source.starts_with("npm:") || source.starts_with("git:") || contains(source, "://")
                                  ? folder.lexically_relative(config_folder)
                                  : folder;
        if (source.empty() || !is_folder(folder) || std::ranges::count(identities, identity) > 0) continue;
        identities.push_back(identity);
        packages.push_back({source, folder, entry});
      } catch (const Error&) {
        // It stays among what only pi loads, of which the user is told.
      }
    }
  }
  return packages;
}

void add_pattern(PathRules& rules, const Path& folder, const std::string& pattern) {
  const auto place = [&](std::size_t skipped) { return (folder / pattern.substr(skipped)).lexically_normal(); };
  if (pattern.starts_with('!')) {
    rules.excluded_globs.push_back(place(1));
    rules.excluded_globs.push_back(folder / "*" / pattern.substr(1));
  } else if (pattern.starts_with('-')) {
    rules.removed.push_back(place(1));
  } else if (pattern.starts_with('+')) {
    rules.forced.push_back(place(1));
  } else {
    std::ranges::move(expand_glob(place(0)), std::back_inserter(rules.added));
  }
}

bool is_at_or_below(const Path& path, const Path& folder) {
  const Path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

/// What is in both lists of files and folders.
std::vector<Path> common_places(const std::vector<Path>& declared, const std::vector<Path>& chosen) {
  std::vector<Path> places;
  for (const Path& one : declared) {
    for (const Path& other : chosen) {
      if (is_at_or_below(other, one)) {
        places.push_back(other);
      } else if (is_at_or_below(one, other)) {
        places.push_back(one);
      }
    }
  }
  return places;
}

}  // namespace

Path package_folder(const std::string& source, const Path& config_folder) {
  if (source.starts_with("npm:")) {
    return inside(config_folder / "npm/node_modules", source.substr(0, source.find('@', 5)).substr(4));
  }
  const bool has_prefix = source.starts_with("git:") && !source.starts_with("git://");
  if (!has_prefix && !contains(source, "://")) return resolve_path(source, config_folder);
  return inside(config_folder / "git", repository_path(source.substr(has_prefix ? 4 : 0)));
}

std::string package_source(const Json& entry) {
  return entry.is_string() ? entry.get<std::string>() : string_field(entry, "source");
}

PathRules package_contents(const Path& folder, const std::string& kind, const Json& filters) {
  const Json manifest = field(object_in_file(folder / "package.json"), "pi");
  PathRules rules;
  for (const std::string& pattern : manifest.is_object() ? strings_of(field(manifest, kind)) : std::vector{kind}) {
    add_pattern(rules, folder, pattern);
  }
  std::erase_if(rules.added, [](const Path& place) { return !is_present(place); });
  if (!field(filters, kind).is_array()) return rules;

  const std::vector<std::string> patterns = strings_of(field(filters, kind));
  const auto is_choice = [](const std::string& pattern) { return pattern.find_first_of("!+-") != 0; };
  const std::vector<Path> declared = std::exchange(rules.added, {});
  for (const std::string& pattern : patterns) add_pattern(rules, folder, pattern);
  std::ranges::copy(rules.forced, std::back_inserter(rules.added));
  const bool narrows = patterns.empty() || std::ranges::any_of(patterns, is_choice);
  rules.added = narrows ? common_places(declared, rules.added) : declared;
  return rules;
}

void add_packages(PathRules& rules, const Workspace& workspace, const std::string& kind) {
  for (const Package& package : installed_packages(workspace)) {
    PathRules own = package_contents(package.folder, kind, package.entry);
    std::ranges::move(own.added, std::back_inserter(rules.added));
    std::ranges::move(own.excluded_globs, std::back_inserter(rules.excluded_globs));
    std::ranges::move(own.forced, std::back_inserter(rules.forced));
    std::ranges::move(own.removed, std::back_inserter(rules.removed));
  }
}

std::vector<std::string> packages_without_code(const Workspace& workspace) {
  std::vector<std::string> sources;
  for (const Package& package : installed_packages(workspace)) {
    const auto has = [&](const char* kind) {
      return !package_contents(package.folder, kind, package.entry).added.empty();
    };
    if (!has("extensions") && (has("skills") || has("prompts"))) sources.push_back(package.source);
  }
  return sources;
}

}  // namespace piso
