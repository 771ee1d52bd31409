#include "commands/projects.hpp"

#include <algorithm>
#include <set>

#include "agent/known_projects.hpp"

namespace sleeptime {
namespace {

std::string describe_project(const KnownProjects& known, const KnownProjects::Group& group, bool is_current) {
  std::set<std::string> lines;
  const auto add = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) lines.insert(fmt::format("  {:14}{}\n", label, one_line(value, 300)));
  };
  for (const std::string& key : group.keys) add("notes", known.has_notes(key) ? "projects/" + key + '/' : "");
  for (const Place& place : group.places) {
    add("folder", place.path);
    add("first commit", place.first_commit.substr(0, 7));
    for (const std::string& remote : place.remotes) add("remote", remote);
  }
  return fmt::format("{}{}\n{}", known.main_key(group), is_current ? " (here)" : "",
                     join({lines.begin(), lines.end()}, ""));
}

std::string list_projects(const MemoryCall& call) {
  const Project current = enter_project(call.agent, call.host.info().cwd);
  const KnownProjects known(call.agent);
  const KnownProjects::Group here = known.group_of(current.key);
  std::string list = describe_project(known, here, true);
  std::size_t without_notes = 0;
  for (const KnownProjects::Group& group : known.all()) {
    if (here.keys.contains(*group.keys.begin())) continue;
    if (known.has_notes(group)) {
      list += describe_project(known, group, false);
    } else {
      ++without_notes;
    }
  }
  return without_notes == 0 ? list : fmt::format("{}Other projects, which have no notes: {}\n", list, without_notes);
}

/// `name` is a key, with or without `projects/`, or else a folder.
Project named_project(const MemoryCall& call, const std::string& name) {
  const Path cwd = call.host.info().cwd;
  const std::string key = name.starts_with("projects/") ? project_of(name + '/') : name;
  const auto has_key = [&](const KnownProjects::Group& group) { return group.keys.contains(key); };
  if (std::ranges::any_of(KnownProjects(call.agent).all(), has_key)) return project_with_key(call.agent, key);
  std::error_code absent;
  if (fs::is_directory(cwd / name, absent)) {
    return project_with_key(call.agent, enter_project(call.agent, fs::canonical(cwd / name)).key);
  }
  fail("\"{}\" is neither a folder nor the key of a project; `piso memory projects` lists the keys", name);
}

std::string join_projects(const MemoryCall& call) {
  enter_project(call.agent, call.host.info().cwd);  // The list shows its key even before any session has run here.
  const Project target = named_project(call, call.words[1]);
  const Project joined = named_project(call, call.words[2]);
  if (target.key == joined.key) return "They are one project already.\n";
  MemoryWriter(call.agent).change(kUserAuthor, [&](Tree& tree) {
    std::string joins = text_in(tree, kJoinsFile);
    if (!joins.empty() && !joins.ends_with('\n')) joins += '\n';
    tree[kJoinsFile] = joins + join_line(joined.key, target.key);
    return fmt::format("projects: join {} to {}\n", joined.key, target.key);
  });
  return fmt::format(
      "{0} and {1} are one project now. It shows the notes of both, and new ones go to projects/{0}/.\n"
      "`piso memory undo` parts them again.\n",
      target.key, joined.key);
}

std::string split_current_project(const MemoryCall& call) {
  const std::string former = enter_project(call.agent, call.host.info().cwd).key;
  const std::string key = split_project(call.agent, call.host.info().cwd).key;
  return fmt::format(
      "This is a project of its own now, {1}, which has no notes yet.\n"
      "`piso memory projects join {0} {1}` brings those of {0} back.\n",
      former, key);
}

}  // namespace

std::string manage_projects(const MemoryCall& call) {
  if (call.words.empty()) return list_projects(call);
  if (call.words.size() == 3 && call.words[0] == "join") return join_projects(call);
  if (call.words == Strings{"split"}) return split_current_project(call);
  fail("memory projects takes `join A B`, where each is a key or a folder, or `split`, or nothing");
}

}  // namespace sleeptime
