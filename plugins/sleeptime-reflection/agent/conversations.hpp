// The sessions that belong to an agent, and how far each has been reflected.
//
// Each has a folder under `conversations/`, whose name is its key. The key is the session's id where that is a usable
// name, and `default` for the standing conversation of `piso chat`. A second file with the same id gets a digest of its
// path added. In the folder, the session writes `conversation.json` and a reflection `reflection-state.json`.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "agent/progress.hpp"
#include "agent/session_files.hpp"
#include "support/text.hpp"

namespace sleeptime {

/// A session file, as its session process registered it. Positions are byte offsets.
struct Conversation {
  std::string key;           ///< The name of its folder.
  std::string session_id{};  ///< Empty if its record was lost.
  Path file{};               ///< Its name need not be UTF-8.
  /// Where the plugin began to follow the session. Earlier messages are not reflected. It has no value if the record
  /// was lost.
  std::optional<std::uint64_t> start{};
  std::int64_t start_ms = 0;                        ///< The time at `start`, or 0 if that is not known.
  std::uint64_t end = 0;                            ///< Where it ends. It is 0 while the session may go on.
  std::map<std::uint64_t, std::string> projects{};  ///< By the position from which each holds.

  /// Whether it is the session that a file's header names.
  bool is_session(const std::string& id) const;
  std::string project_at(std::uint64_t position) const;
};

class Conversations {
 public:
  explicit Conversations(const Agent& agent) : agent_(agent), files_(agent.agent_dir()) {}

  /// The session's record, or a new one, not yet saved, that counts from the present end of its file.
  Conversation for_session(const std::string& session_id, const Path& file) const;
  void save(const Conversation& conversation) const;
  /// Returns the conversation with the path that its file has now. If the record is damaged, the file is looked for by
  /// the key, and there is no value if that fails.
  std::optional<Conversation> find(const std::string& key) const;
  /// Whether a record was saved, even if it is of no use now.
  bool has_record(const std::string& key) const;
  bool knows_session(const std::string& session_id) const;
  /// The keys are sorted, which for session ids means oldest first.
  Strings all_keys() const;
  const SessionFiles& files() const { return files_; }

  /// Reads the state file. After a crash, the commits' trailers may be ahead of it.
  Progress progress(const Conversation& conversation) const;
  void note_start(const std::string& key) const;
  void note_success(const std::string& key, const Progress& progress) const;

 private:
  Path folder(const std::string& key) const { return agent_ / "conversations" / key; }
  Path record_file(const std::string& key) const { return folder(key) / "conversation.json"; }
  Path state_file(const std::string& key) const { return folder(key) / "reflection-state.json"; }
  std::string key_of_copy(const std::string& key, const Path& file) const;
  Path locate_file(const std::string& key, const Json& record) const;
  std::optional<Conversation> rebuild(const std::string& key) const;

  Agent agent_;
  SessionFiles files_;
};

}  // namespace sleeptime
