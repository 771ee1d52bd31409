// The sessions that belong to an agent, and how far each has been reflected.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "agent/utterance.hpp"
#include "support/text.hpp"

namespace sleeptime {

/// A session file, as its session process registered it. Positions are byte offsets.
struct Conversation {
  std::string key;  ///< The name of its folder.
  std::string session_id;
  Path file;
  std::uint64_t start = 0;                        ///< What lies before it was there when the plugin came.
  std::uint64_t end = 0;                          ///< 0 while it may go on.
  std::map<std::uint64_t, std::string> projects;  ///< By the position from which each holds.

  std::string project_at(std::uint64_t position) const;
};

/// The last message that was reflected.
struct Watermark {
  std::int64_t serial = 0;     ///< Grows with each move, so the later of two records is known. 0: none yet.
  std::uint64_t position = 0;  ///< Where its entry starts.
  std::uint64_t offset = 0;    ///< How many bytes of it were read, if not all.
  std::string message_id;

  bool operator==(const Watermark&) const = default;
};

/// A set of conversations that sessions add to and one reader works off: a folder of empty files.
class Marks {
 public:
  explicit Marks(Path folder) : folder_(std::move(folder)) {}

  void add(const std::string& key) const { touch(folder_ / key); }
  Strings keys() const;
  /// Unless a session has added it again since then.
  void remove_if_older(const std::string& key, fs::file_time_type time) const;

 private:
  Path folder_;
};

class Conversations {
 public:
  explicit Conversations(Agent agent) : agent_(std::move(agent)) {}

  /// The session's record, or a new one, not yet saved, that counts from the present end of its file.
  Conversation for_session(const std::string& session_id, const Path& file) const;
  void save(const Conversation& conversation) const;
  std::optional<Conversation> find(const std::string& key) const;
  Strings all_keys() const;

  Marks unreflected() const { return Marks(agent_ / "unreflected"); }
  Marks unindexed() const { return Marks(agent_ / "unindexed"); }

  /// From the state file, which the commits' trailers may be ahead of.
  Watermark watermark(const std::string& key) const;
  void note_start(const std::string& key) const;
  void note_success(const std::string& key, const Watermark& watermark) const;

 private:
  Path folder(const std::string& key) const { return agent_ / "conversations" / key; }
  Path state_file(const std::string& key) const { return folder(key) / "reflection-state.json"; }

  Agent agent_;
};

}  // namespace sleeptime
