// A session is pi's JSONL tree, version 3: an append-only file whose entries each name their parent.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/warn.hpp"
#include "core/events.hpp"
#include "core/message.hpp"
#include "core/model_info.hpp"

namespace piso {

struct SessionStats;

struct SessionHeader {
  std::string id;         ///< Made up when empty.
  std::string timestamp;  ///< Likewise.
  Path cwd;
  Path parent_session;
};

Json to_json(const SessionHeader& header);

struct Entry {
  std::string type;
  std::string id;
  std::string parent_id;  ///< Empty for a root.
  MessagePtr message;     ///< What it adds to the conversation, if anything.
  RawJson json;           ///< All of it, as stored.
};

struct ContextItem {
  std::string entry_id;
  MessagePtr message;
};

/// Another process is writing the session.
class SessionBusy : public Error {
  using Error::Error;
};

/// Thread-safe. Each append is written before it returns and becomes the leaf; it returns the new entry's id.
/// A new session's file appears with its first message that is not a plugin's. A write that fails goes to `warn` and is
/// tried again with the next; `warn` is called on the caller's thread, at the latest from the destructor.
class Session {
 public:
  static std::shared_ptr<Session> in_memory(SessionHeader header);
  /// Starts a session in `folder`. Throws an Error if the folder cannot be written to.
  static std::shared_ptr<Session> create_in(const Path& folder, SessionHeader header, Warn warn);
  /// Opens the file if it exists, and otherwise starts a session there. `header` is used if the file has no content.
  static std::shared_ptr<Session> create_at(const Path& file, SessionHeader header, Warn warn);
  /// Takes the writer's lock. Keeps all that is intact in a damaged file and says what is not.
  static std::shared_ptr<Session> open(const Path& file, Warn warn);
  /// Takes no lock and writes nothing: appends stay in memory.
  static std::shared_ptr<Session> view(const Path& file, Warn warn);
  ~Session();

  /// Makes a new session with the path from the root to `leaf_id`: in `folder`, or in memory if that is empty.
  /// Its `id` is made up when empty.
  std::shared_ptr<Session> fork(const std::string& leaf_id, const Path& folder, const Path& cwd,
                                const std::string& id = {}) const;

  const SessionHeader& header() const;
  const Path& file() const;  ///< Empty in memory.

  std::string append_message(const MessagePtr& message);
  std::string append_model_change(const std::string& provider, const std::string& model_id);
  std::string append_thinking_level(ThinkingLevel level);
  std::string append_compaction(const CompactionResult& compaction, bool from_plugin);
  std::string append_branch_summary(const BranchSummary& summary, const std::optional<Usage>& usage);
  std::string append_custom(const std::string& custom_type, const RawJson& data);
  std::string append_usage(const std::string& kind, const ModelInfo& model, const Usage& usage);
  std::string append_label(const std::string& target_id, const std::string& label);
  std::string append_name(const std::string& name);
  /// Waits until what was appended would survive a power cut.
  void sync();

  /// Returns how many entries are only in memory because writing has failed.
  std::size_t unsaved() const;

  std::string leaf_id() const;
  /// The next entry becomes a child of `entry_id`, or a root if that is empty.
  void move_leaf(const std::string& entry_id);

  /// The conversation at the leaf: the last compaction's summary first, with context edits applied. A message keeps
  /// its address from call to call.
  std::vector<ContextItem> context() const;
  Messages messages() const;  ///< The same, without the ids.

  std::string name() const;
  std::optional<std::pair<std::string, std::string>> last_model() const;  ///< Provider and id, on this branch.
  std::optional<ThinkingLevel> last_thinking_level() const;
  std::string label_of(const std::string& entry_id) const;

  // These read compacted history from disk.
  std::optional<Entry> entry(const std::string& id) const;
  /// Returns the entries in the file's order: all of them, or those after `after_id`.
  std::vector<Entry> entries(const std::string& after_id = {}) const;
  std::vector<Entry> branch(const std::string& leaf_id) const;  ///< From the root.
  /// This branch's `custom` entries of one type, or of all if that is empty. Reads no others.
  std::vector<Entry> custom_entries(const std::string& custom_type) const;

 private:
  friend SessionStats stats_of(const Session& session);

  struct State;
  static std::shared_ptr<Session> begin(std::unique_ptr<State> state, SessionHeader fresh);
  explicit Session(std::unique_ptr<State> state);
  std::unique_ptr<State> state_;
};

}  // namespace piso
