// The sessions that belong to an agent, and how far each has been reflected.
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
  /// What lies before it was there when the plugin came. No value if its record was lost.
  std::optional<std::uint64_t> start{};
  std::int64_t start_ms = 0;                        ///< When the plugin came, if that is known.
  std::uint64_t end = 0;                            ///< 0 while it may go on.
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
  /// With the place where its file is now. If the record is damaged, the file is looked for by the key.
  std::optional<Conversation> find(const std::string& key) const;
  /// Whether a record was saved, even if it is of no use now.
  bool has_record(const std::string& key) const;
  bool knows_session(const std::string& session_id) const;
  /// In order, which for session ids is that of time.
  Strings all_keys() const;
  const SessionFiles& files() const { return files_; }

  /// From the state file, which the commits' trailers may be ahead of.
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
