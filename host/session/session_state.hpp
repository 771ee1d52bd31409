// A session has three parts. The Journal holds each entry's line, on disk or waiting to be written. The EntryTree holds
// each entry's id and parent, under the same index. The SessionContext holds the parsed messages of the current branch,
// and is rebuilt from the other two when it is stale.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "session/context.hpp"
#include "session/entry_tree.hpp"
#include "session/journal.hpp"
#include "session/session.hpp"
#include "session/session_stats.hpp"
#include "session/skimmer.hpp"

namespace piso {

/// Not thread-safe: use it through a Locked.
struct Session::State {
  class Locked;

  /// `writes` is false for a session in memory, and for a view.
  State(Path path, Fd fd, bool writes, Warn on_warning);

  /// Reads the file's entries if there is one; `fresh` is the header of a session that has none yet.
  void begin(SessionHeader fresh);

  /// `fields` is an object with what follows the type, the ids and the time. `id` is made up when empty.
  std::string append(std::string_view type, const Json& fields, const MessagePtr& message = nullptr,
                     std::string id = {});
  void append_line(std::string line);

  /// Throws if there is no such entry. The empty id is kNoEntry.
  EntryIndex index_of(const std::string& id) const;
  /// Returns valid JSON that agrees with the tree, even if a link was mended or the line proves to be damaged.
  std::string line_of(EntryIndex index);
  Json json_of(EntryIndex index);
  Entry entry_at(EntryIndex index);
  const SessionContext& current_context();

  const Path file;
  const Warn warn;
  SessionHeader header;

  std::mutex mutex;
  std::vector<std::string> notices;
  Journal journal;
  EntryTree tree;
  Skimmer skimmer;
  EntryIndex leaf = kNoEntry;
  SessionContext context;
  bool context_is_stale = true;
  SessionStats stats;
  EntryIndex entries_in_stats = 0;
  bool told_of_damage = false;
};

/// Holds the mutex, and hands out the warnings after it lets go, so that whoever shows them may use the session.
class Session::State::Locked {
 public:
  explicit Locked(State& state) : state_(state), lock_(state.mutex) {}
  ~Locked();

  State* operator->() const { return &state_; }

 private:
  State& state_;
  std::unique_lock<std::mutex> lock_;
};

}  // namespace piso
