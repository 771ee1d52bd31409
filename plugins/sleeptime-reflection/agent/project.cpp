#include "agent/project.hpp"

#include "agent/known_projects.hpp"
#include "memory/git.hpp"

namespace sleeptime {
namespace {

/// Walking a longer history would delay a session noticeably, and a repository that has one also has a remote.
constexpr int kMostCommitsWalked = 10'000;

/// Cached, since finding it takes libgit2.
std::string first_commit_of(const Agent& agent, const Location& location) {
  if (location.history_id.empty()) return {};
  const Path cache = agent / "cache" / ("first-commit-" + location.history_id);
  if (const std::optional<std::string> cached = read_if_allowed(cache)) return *cached;
  std::string id = find_first_commit(location.git_folder, kMostCommitsWalked);
  try {
    write_file(cache, id, Durability::Crash);
  } catch (const piso::sdk::Error&) {
    // A disk that is full or read-only costs only the time that the cache would save.
  }
  return id;
}

Location location_with_history(const Agent& agent, const Path& cwd) {
  Location location = location_of(cwd);
  location.place.first_commit = first_commit_of(agent, location);
  return location;
}

}  // namespace

Project find_project(const Agent& agent, const Path& cwd) {
  KnownProjects known(agent);
  return known.identify(known.has_first_commits() ? location_with_history(agent, cwd) : location_of(cwd));
}

Project enter_project(const Agent& agent, const Path& cwd) {
  const Location location = location_with_history(agent, cwd);
  KnownProjects known(agent);
  Project project = known.identify(location);
  if (!known.has_unsaved_changes()) return project;
  try {
    const FileLock lock = FileLock::acquire(agent / "projects.lock");
    KnownProjects latest(agent);
    project = latest.identify(location);
    latest.save();
  } catch (const piso::sdk::Error&) {
    // On a disk that is full or read-only the notes can still be read, and a later start records the signs.
  }
  return project;
}

Project split_project(const Agent& agent, const Path& cwd) {
  const Location location = location_with_history(agent, cwd);
  const FileLock lock = FileLock::acquire(agent / "projects.lock");
  KnownProjects known(agent);
  known.split_off(location);
  known.save();
  return known.identify(location);
}

Project project_with_key(const Agent& agent, const std::string& key) {
  if (key.empty()) return {};
  const KnownProjects known(agent);
  const KnownProjects::Group group = known.group_of(key);
  return {known.main_key(group), {group.keys.begin(), group.keys.end()}};
}

}  // namespace sleeptime
