#include "agent/known_projects.hpp"

#include <algorithm>
#include <tuple>

namespace sleeptime {
namespace {

constexpr const char* kPlacesFile = "projects.json";
constexpr const char* kSharedPlacesFile = "shared-projects.jsonl";
constexpr std::string_view kJoinArrow = " -> ";
/// Every start reads all records, so those of places without notes are dropped beyond this number.
constexpr std::size_t kMostPlaces = 200;

void add_once(Strings& list, const std::string& item) {
  if (std::ranges::count(list, item) == 0) list.push_back(item);
}

/// A key from another machine, or from a file that was edited, must not lead out of `projects/`.
bool can_be_key(const std::string& key) {
  return !key.empty() && !key.starts_with('.') && one_line(key, 200) == key && !contains(key, "/");
}

Place place_in(const Json& json) {
  Place place = Place::from_json(json);
  std::erase_if(place.keys, std::not_fn(can_be_key));
  return place;
}

std::string new_key_for(const Place& place, std::string_view reason) {
  return key_of(place.path / place.folder_id / reason / place.path.filename());
}

}  // namespace

std::string join_line(const std::string& joined_key, const std::string& target_key) {
  return fmt::format("{}{}{}\n", joined_key, kJoinArrow, target_key);
}

KnownProjects::KnownProjects(Agent agent) : agent_(std::move(agent)) {
  for (const Json& place : parse_record(read_if_allowed(agent_ / kPlacesFile).value_or(""))["places"].items())
    places_.push_back(place_in(place));
  saved_places_ = places_;
  for (const std::string& line : lines_of(read_if_allowed(agent_ / kSharedPlacesFile).value_or(""))) {
    shared_places_.push_back(place_in(parse_record(line)));
  }
  for (const std::string& line : lines_of(decode_text(read_if_allowed(agent_.memory() / kJoinsFile).value_or("")))) {
    const std::size_t arrow = line.find(kJoinArrow);
    if (arrow == std::string::npos) continue;
    const std::string joined(trim(line.substr(0, arrow)));
    const std::string target(trim(line.substr(arrow + kJoinArrow.size())));
    if (can_be_key(joined) && can_be_key(target)) joins_.emplace(joined, target);
  }
}

bool KnownProjects::has_first_commits() const {
  const auto has_one = [](const Place& place) { return !place.first_commit.empty(); };
  return std::ranges::any_of(places_, has_one) || std::ranges::any_of(shared_places_, has_one);
}

bool KnownProjects::has_notes(const std::string& key) const {
  return !entries_of(agent_.memory() / "projects" / key).empty();
}

bool KnownProjects::has_notes(const Group& group) const {
  return std::ranges::any_of(group.keys, [&](const std::string& key) { return has_notes(key); });
}

bool KnownProjects::is_unclaimed(const std::string& key) const { return has_notes(key) && !is_taken(key); }

bool KnownProjects::is_taken(const std::string& key) const {
  const auto has_key = [&](const Place& place) { return std::ranges::count(place.keys, key) > 0; };
  return std::ranges::any_of(places_, has_key) || std::ranges::any_of(shared_places_, has_key);
}

KnownProjects::Group KnownProjects::with_all_linked(Group group) const {
  std::vector<const Place*> others;
  for (const auto* list : {&places_, &shared_places_}) {
    for (const Place& place : *list) others.push_back(&place);
  }
  const auto has_key = [&](const std::string& key) { return group.keys.contains(key); };
  const auto is_same_repository = [&](const Place* place) {
    // A copy of a template that has no remote yet must not tie together all projects that began from that template.
    return std::ranges::any_of(group.places, [&](const Place& member) { return member.is_same_repository(*place); }) &&
           std::ranges::none_of(group.places, [&](const Place& member) { return member.is_sibling_of(*place); });
  };
  for (;;) {
    const auto join =
        std::ranges::find_if(joins_, [&](const auto& it) { return has_key(it.first) != has_key(it.second); });
    if (join != joins_.end()) {
      group.keys.insert({join->first, join->second});
      continue;
    }
    // Places that have one of the keys come first, as they decide which others are siblings.
    auto place = std::ranges::find_if(others, [&](const Place* it) { return std::ranges::any_of(it->keys, has_key); });
    if (place == others.end()) place = std::ranges::find_if(others, is_same_repository);
    if (place == others.end()) return group;
    group.keys.insert((*place)->keys.begin(), (*place)->keys.end());
    group.places.push_back(**place);
    others.erase(place);
  }
}

KnownProjects::Group KnownProjects::group_of(const std::string& key) const { return with_all_linked({.keys = {key}}); }

std::vector<KnownProjects::Group> KnownProjects::all() const {
  std::set<std::string> keys;
  for (const Place& place : places_) keys.insert(place.keys.begin(), place.keys.end());
  for (const Path& folder : entries_of(agent_.memory() / "projects")) {
    if (can_be_key(folder.filename()) && has_notes(folder.filename())) keys.insert(folder.filename());
  }
  std::vector<Group> groups;
  while (!keys.empty()) {
    groups.push_back(group_of(*keys.begin()));
    for (const std::string& key : groups.back().keys) keys.erase(key);
  }
  return groups;
}

std::string KnownProjects::main_key(const Group& group) const {
  const auto rank = [&](const std::string& key) {
    const bool is_target = std::ranges::any_of(joins_, [&](const auto& join) { return join.second == key; });
    // A machine that runs release 1.0 knows a repository by this key alone.
    const bool is_of_origin = std::ranges::any_of(group.places, [&](const Place& place) {
      return !place.remotes.empty() && key_of(place.remotes.front()) == key;
    });
    return std::tuple(!joins_.contains(key), is_target, has_notes(key), is_of_origin);
  };
  return *std::ranges::max_element(group.keys, {}, rank);
}

Place& KnownProjects::update_record(const Place& seen) {
  auto record = std::ranges::find_if(places_, [&](const Place& known) { return seen.is_same_folder(known); });
  for (auto other = places_.begin(); other != places_.end(); ++other) {
    if (other == record || other->path != seen.path) continue;
    // The folder at this path is a new one. It was cloned again or restored, unless it is another repository.
    const bool is_successor = !other->has_repository_signs() ||
                              (!seen.first_commit.empty() && seen.first_commit == other->first_commit) ||
                              std::ranges::find_first_of(seen.remotes, other->remotes) != seen.remotes.end();
    if (is_successor && record == places_.end()) {
      record = other;
    } else {
      other->path.clear();
    }
  }
  if (record == places_.end()) return places_.emplace_back(seen);

  Place updated = seen;
  for (const std::string& former : record->remotes) add_once(updated.remotes, former);
  if (updated.first_commit.empty()) updated.first_commit = record->first_commit;
  updated.keys = record->keys;
  updated.is_split_off = record->is_split_off;
  *record = updated;
  return *record;
}

void KnownProjects::assign_keys(Place& record, const Location& location) const {
  if (record.is_split_off && !record.keys.empty()) return;
  if (!record.remotes.empty()) add_once(record.keys, key_of(record.remotes.front()));
  // Notes from before any record of this place lie under one of its paths.
  std::vector<Path> paths{record.path, location.root};
  paths.insert(paths.end(), location.other_paths.begin(), location.other_paths.end());
  for (const Path& path : paths) {
    if (const std::string key = key_of(path); is_unclaimed(key)) record.keys.push_back(key);
  }
  if (!record.keys.empty()) return;
  const std::string by_path = key_of(record.path);
  record.keys = {is_taken(by_path) ? new_key_for(record, "taken") : by_path};
}

/// A folder that was a project before a repository appeared above it, or before it was moved into one.
KnownProjects::Group KnownProjects::earlier_project_within(const Location& location) const {
  Group without_notes;
  for (Path folder = location.cwd; folder != location.root; folder = folder.parent_path()) {
    const Place seen = plain_place(folder);
    Group group;
    for (const Place& known : places_) {
      if (known.path == folder || (!seen.folder_id.empty() && seen.is_same_folder(known))) {
        group.keys.insert(known.keys.begin(), known.keys.end());
      }
    }
    if (const std::string key = key_of(folder); is_unclaimed(key)) group.keys.insert(key);
    group = with_all_linked(group);
    if (has_notes(group)) return group;
    without_notes.keys.merge(group.keys);
  }
  return without_notes;
}

Project KnownProjects::identify(const Location& location) {
  Group group;
  if (location.place.folder_id.empty()) {
    // The folder of an old session is gone, so only its path can tell.
    const auto record = std::ranges::find(places_, location.place.path, &Place::path);
    group =
        group_of(record != places_.end() && !record->keys.empty() ? record->keys.front() : key_of(location.place.path));
  } else {
    Place& record = update_record(location.place);
    assign_keys(record, location);
    group = group_of(record.keys.front());
  }
  Project project{main_key(group)};

  Group inner = earlier_project_within(location);
  if (has_notes(inner)) project.key = main_key(inner);
  group.keys.merge(inner.keys);
  // Such as an origin that became `upstream` before there was a record of this place.
  for (const std::string& remote : location.place.remotes) {
    if (const std::string key = key_of(remote); is_unclaimed(key)) group.keys.insert(key);
  }
  project.folders.assign(group.keys.begin(), group.keys.end());
  return project;
}

void KnownProjects::split_off(const Location& location) {
  Place& record = update_record(location.place);
  record.keys = {new_key_for(record, join(record.keys, " "))};
  record.is_split_off = true;
}

void KnownProjects::save() {
  const auto is_in_use = [&](const std::string& key) {
    return has_notes(key) ||
           std::ranges::any_of(joins_, [&](const auto& join) { return join.first == key || join.second == key; });
  };
  std::vector<Json> records;
  for (std::size_t index = 0; index < places_.size(); ++index) {
    const Place& place = places_[index];
    const bool is_recent = index + kMostPlaces >= places_.size();
    if (is_recent || std::ranges::any_of(place.keys, is_in_use)) records.push_back(place.json());
  }
  write_record(agent_ / kPlacesFile, {{"places", records}});
  saved_places_ = places_;
}

std::string KnownProjects::share_signs(std::string_view remote_text) const {
  Strings lines = lines_of(remote_text);
  for (const Place& place : places_) {
    Strings keys = place.keys;
    std::erase_if(keys, [&](const std::string& key) { return !has_notes(key); });
    if (keys.empty() || !place.has_repository_signs() || place.is_split_off) continue;
    add_once(lines, Json{{"keys", keys}, {"firstCommit", place.first_commit}, {"remotes", place.remotes}}.dump());
  }
  std::string text = lines.empty() ? "" : join(lines, "\n") + '\n';
  if (text != read_file(agent_ / kSharedPlacesFile).value_or("")) write_file(agent_ / kSharedPlacesFile, text);
  return text;
}

}  // namespace sleeptime
