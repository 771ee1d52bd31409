#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "piso/detail/connection.hpp"
#include "piso/messages.hpp"

namespace piso::sdk {

/// Writes bytes as a list of numbers, for a file name that need not be UTF-8.
inline Json bytes_json(std::string_view bytes) { return std::vector<unsigned char>(bytes.begin(), bytes.end()); }

/// Reads the bytes from such a list, or from a string.
inline std::string bytes_in(const Json& json) {
  std::string bytes = json.string();
  for (const Json& byte : json.items()) bytes += static_cast<char>(byte.integer());
  return bytes;
}

struct SessionInfo {
  std::string id;
  std::string file;            ///< Appears on disk with the first message.
  std::string parent_session;  ///< The file that it was forked from.
  std::string leaf_id;
  std::string name;
  bool saved = false;  ///< False with `--no-session`.
  /// The same path as `file`, but with the bytes that are not UTF-8 kept. Use it for the file system and for `read`,
  /// and never put it into JSON.
  std::string exact_file{};
};

/// A stretch of a session file. A position is a byte offset at the start of a line.
struct SessionSlice {
  struct Item {
    Json entry;
    std::uint64_t end = 0;  ///< The position after it.
  };

  Json header;  ///< `{id, timestamp, cwd, parentSession?}`
  std::vector<Item> items;
  std::uint64_t next = 0;
  bool at_end = false;
  /// Where the lines start that are no entry. One at `next` has no end yet, and may still be finished.
  std::vector<std::uint64_t> damaged{};
};

struct ContextUsage {
  std::optional<std::int64_t> tokens;  ///< Unknown between a compaction and the next reply.
  std::int64_t context_window = 0;
};

/// The current session and its run.
class Session : public detail::Api {
 public:
  using Api::Api;

  SessionInfo info() const {
    const Json json = call("get_session");
    return {json["id"].string(),
            json["file"].string(),
            json["parentSession"].string(),
            json["leafId"].string(),
            json["name"].string(),
            json["saved"].boolean(),
            bytes_in(json[json["fileBytes"].is_array() ? "fileBytes" : "file"])};
  }

  // Sending only queues: what is sent in `turn_end` is in the very next request.
  /// Starts a run when idle. The text goes to the model as it is, even if it starts with a slash.
  void send_user_message(std::string_view text, Delivery delivery = Delivery::Steer) const {
    call("send_user_message", {{"text", text}, {"deliverAs", name_of(delivery)}});
  }
  /// Sends a message of the plugin's own. While the session is idle it is only stored, unless `trigger_turn` is set.
  void send_message(const CustomMessage& message, Delivery delivery = Delivery::Steer,
                    bool trigger_turn = false) const {
    call("send_message", message.json().with("deliverAs", name_of(delivery)).with("triggerTurn", trigger_turn));
  }

  /// State that the model does not see. Returns the entry's id.
  std::string append_entry(std::string_view type, const Json& data) const {
    return call("append_entry", {{"customType", type}, {"data", data}}).string();
  }
  /// This branch's entries of one type, oldest first; each has its `data`.
  std::vector<Json> custom_entries(std::string_view type) const {
    return call("get_custom_entries", {{"customType", type}}).items();
  }
  std::vector<Json> entries() const { return call("get_entries").items(); }
  std::vector<Json> branch() const { return call("get_branch").items(); }
  /// The conversation as the model gets it.
  std::vector<Json> messages() const { return call("get_messages").items(); }

  void set_name(std::string_view name) const { call("set_session_name", {{"name", name}}); }
  void set_label(std::string_view entry_id, std::string_view label) const {
    call("set_label", {{"entryId", entry_id}, {"label", label}});
  }
  std::string label(std::string_view entry_id) const { return call("get_label", {{"entryId", entry_id}}).string(); }

  std::string system_prompt() const { return call("get_system_prompt").string(); }
  /// A part of the system prompt. Empty text removes it.
  void set_prompt_section(std::string_view name, std::string_view text) const {
    call("set_prompt_section", {{"name", name}, {"text", text}});
  }
  ContextUsage context_usage() const {
    const Json json = call("get_context_usage");
    return {json["tokens"].is_null() ? std::nullopt : std::optional(json["tokens"].integer()),
            json["contextWindow"].integer()};
  }

  bool is_idle() const { return call("is_idle").boolean(); }
  bool has_pending_messages() const { return call("has_pending_messages").boolean(); }
  /// With a reason, the run counts as failed: the user is told why, and print mode exits 1.
  void abort(std::string_view reason = {}) const { call("abort", {{"reason", reason}}); }
  /// Asks for a compaction, which takes place once the turn under way has ended.
  void compact(std::string_view instructions = {}) const { call("compact", {{"instructions", instructions}}); }

  // For commands, shortcuts and timers; an event handler or a tool would wait for itself, and gets an error. Each
  // blocks, and first aborts a run. False means that a plugin cancelled the change.
  bool start_new(std::string_view parent_session = {}) const {
    return change("new_session", {{"parentSession", parent_session}});
  }
  bool switch_to(std::string_view file) const { return change("switch_session", {{"file", file}}); }
  /// A new session that ends just before that user message or, with no id, has the whole branch.
  bool fork(std::string_view entry_id = {}) const { return change("fork", {{"entryId", entry_id}}); }
  /// Moves within the session's tree. With a focus, even an empty one, the branch that is left is summarised.
  bool navigate(std::string_view entry_id, const std::optional<std::string>& summary_focus = {}) const {
    return change("navigate_tree", {{"entryId", entry_id}, {"summaryFocus", summary_focus}});
  }
  /// Blocks until no run is under way, and aborts nothing. Returns false if the handler was cancelled meanwhile.
  bool wait_until_idle() const { return call("wait_for_idle").boolean(); }

  /// Reads any session file from `position`, even while another process writes it. The slice has whole entries of about
  /// `max_bytes` in all, and at least one unless the file has ended.
  SessionSlice read(std::string_view file, std::uint64_t position, std::uint64_t max_bytes = 1 << 20) const {
    const bool is_ascii = std::ranges::all_of(file, [](unsigned char byte) { return byte < 0x80; });
    const Json json =
        call("read_session",
             {{"file", is_ascii ? Json(file) : bytes_json(file)}, {"position", position}, {"maxBytes", max_bytes}});
    SessionSlice slice{json["header"], {}, static_cast<std::uint64_t>(json["next"].integer()), json["atEnd"].boolean()};
    for (const Json& item : json["items"].items()) {
      slice.items.push_back({item["entry"], static_cast<std::uint64_t>(item["end"].integer())});
    }
    for (const Json& line : json["damaged"].items())
      slice.damaged.push_back(static_cast<std::uint64_t>(line.integer()));
    return slice;
  }
  /// `{file, id, cwd, name, firstPrompt, messageCount, modified}` for each, newest first.
  std::vector<Json> list(bool all_projects = false) const {
    return call("list_sessions", {{"all", all_projects}}).items();
  }

 private:
  bool change(std::string_view method, const Json& parameters) const {
    return !call(method, parameters)["cancelled"].boolean();
  }
};

}  // namespace piso::sdk
