// Which places and keys make up one project.
//
// Notes lie in `projects/<key>/`, and a key is made from a remote or a path, both of which change. So each place that a
// session has run in is recorded, with its signs and keys. Places that share a key or a repository are one project, and
// so are keys that the user has joined. A project can thus have several folders of notes. They are all shown and never
// moved, since another machine, a held commit or a running reflection may be writing to any of them.
//
// Three files hold this. The agent's `projects.json` has the places of this machine, and `shared-projects.jsonl` those
// that `sync` has brought. The joins are in memory itself, so that they are synced and can be undone.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "agent/place.hpp"
#include "agent/project.hpp"

namespace sleeptime {

/// The file of memory that has a line for each join. It is no Markdown, so no prompt shows it.
inline constexpr const char* kJoinsFile = "projects/joined.txt";
std::string join_line(const std::string& joined_key, const std::string& target_key);

class KnownProjects {
 public:
  /// All that is known of one project.
  struct Group {
    std::set<std::string> keys;
    std::vector<Place> places;
  };

  explicit KnownProjects(Agent agent);

  /// Whether the first commit of a repository could match any place.
  bool has_first_commits() const;

  /// Finds the project of a location, and takes note of the signs that it shows now.
  Project identify(const Location& location);
  /// Gives the place of a location a new key, and keeps its signs from tying it to other places.
  void split_off(const Location& location);
  bool has_unsaved_changes() const { return places_ != saved_places_; }
  /// The caller holds the agent's `projects.lock`, and did so when this object was made.
  void save();

  Group group_of(const std::string& key) const;
  std::vector<Group> all() const;
  /// The key that new notes go to. Machines that know the same notes and signs choose the same.
  std::string main_key(const Group& group) const;
  bool has_notes(const std::string& key) const;
  bool has_notes(const Group& group) const;

  /// Adds the lines that tell other machines of this one's projects to those of `remote_text`, keeps the result as
  /// `shared-projects.jsonl`, and returns it. The lines name no path, and no project that has no notes.
  std::string share_signs(std::string_view remote_text) const;

 private:
  /// Adds all that is tied to the group's keys by places and joins.
  Group with_all_linked(Group group) const;
  /// Whether some place has the key.
  bool is_taken(const std::string& key) const;
  /// Whether the key has notes and no place, as those of release 1.0 have at first.
  bool is_unclaimed(const std::string& key) const;
  Place& update_record(const Place& seen);
  void assign_keys(Place& record, const Location& location) const;
  Group earlier_project_within(const Location& location) const;

  Agent agent_;
  std::vector<Place> places_;  ///< The oldest first.
  std::vector<Place> saved_places_;
  std::vector<Place> shared_places_;
  std::multimap<std::string, std::string> joins_;  ///< From the joined key to its target.
};

}  // namespace sleeptime
