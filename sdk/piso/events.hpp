// The events, under pi's names. Const methods read a field when they are called; the others are the handler's reply.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "piso/detail/connection.hpp"
#include "piso/messages.hpp"

namespace piso::sdk {

namespace detail {

inline constexpr std::string_view kGateEvents[] = {"tool_call",           "tool_launch",
                                                   "user_bash",           "session_before_switch",
                                                   "session_before_fork", "session_before_compact",
                                                   "session_before_tree"};

}  // namespace detail

struct Event {
  Json json;  ///< All of its fields.
  std::stop_token stop;
  Json reply;
  /// Shared by all copies, so that a handler which takes the event by value is obeyed too.
  std::shared_ptr<Json> reply_of_copies{};

  void set_reply(const Json& whole) {
    reply = whole;
    if (reply_of_copies) *reply_of_copies = whole;
  }
  void answer(std::string_view key, const Json& value) { set_reply(reply.with(key, value)); }

  /// Adds to a list in the reply.
  template <typename Item>
  void extend(std::string_view key, const std::vector<Item>& more) {
    std::vector<Json> items = reply[key].items();
    items.insert(items.end(), more.begin(), more.end());
    answer(key, items);
  }
};

/// An event with a handler for it.
struct Subscription {
  std::string event;
  detail::Handler handler;

  /// The function replies through the event's methods, or by returning the reply as a Json, as in pi.
  template <typename Kind, typename Function>
  static Subscription to(Function function, std::string_view event = Kind::kName) {
    using Result = std::remove_cvref_t<std::invoke_result_t<Function&, Kind&>>;
    constexpr bool kReturnsReply = std::is_same_v<Result, Json> || std::is_same_v<Result, std::optional<Json>>;
    for (const std::string_view gate : detail::kGateEvents) {
      if (event != gate || kReturnsReply || std::is_void_v<Result>) continue;
      throw Error("the handler of " + std::string(event) + " must return a Json or nothing: it is a gate, and piso " +
                  "cannot tell what another value means");
    }
    return {std::string(event), [function = std::move(function)](const detail::Invocation& invocation) mutable {
              Kind kind;
              kind.json = invocation.input;
              kind.stop = invocation.stop;
              const auto shared = kind.reply_of_copies = std::make_shared<Json>();
              Json returned;
              if constexpr (kReturnsReply) {
                returned = function(kind);
              } else {
                function(kind);
              }
              return merged(kind.reply.is_null() ? *shared : kind.reply, returned);
            }};
  }

 private:
  /// What was set through the event wins, so that a returned value never undoes a refusal.
  static Json merged(const Json& set, Json returned) {
    if (returned.is_null()) return set;
    for (const auto& [key, value] : set.members()) returned = returned.with(key, value);
    return returned;
  }
};

namespace detail {

struct MessageEvent : Event {
  Json message() const { return json["message"]; }
  std::string role() const { return message()["role"].string(); }
};

struct ToolEvent : Event {
  std::string call_id() const { return json["toolCallId"].string(); }
  std::string tool_name() const { return json["toolName"].string(); }
};

struct SessionEvent : Event {
  std::string reason() const { return json["reason"].string(); }
};

struct CancellableEvent : SessionEvent {
  void cancel() { answer("cancel", true); }
};

}  // namespace detail

namespace event {

// ---- Input and the start of a run

struct Input : Event {
  static constexpr std::string_view kName = "input";
  std::string text() const { return json["text"].string(); }
  std::string source() const { return json["source"].string(); }  ///< interactive, rpc or extension
  bool from_plugin() const { return json["source"] == "extension"; }
  void transform(std::string_view text) { set_reply({{"action", "transform"}, {"text", text}}); }
  void mark_handled() { set_reply({{"action", "handled"}}); }
};

struct UserBash : Event {
  static constexpr std::string_view kName = "user_bash";
  std::string command() const { return json["command"].string(); }
  /// Used instead of running the command.
  void set_result(std::string_view output, int exit_code) {
    answer("result", {{"output", output}, {"exitCode", exit_code}});
  }
};

struct BeforeAgentStart : Event {
  static constexpr std::string_view kName = "before_agent_start";
  std::string prompt() const { return json["prompt"].string(); }
  std::string system_prompt() const { return json["systemPrompt"].string(); }
  void set_system_prompt(std::string_view text) { answer("systemPrompt", text); }
  void add_message(const CustomMessage& message) { extend<Json>("messages", {message.json()}); }
};

// ---- The loop

struct AgentStart : Event {
  static constexpr std::string_view kName = "agent_start";
};

struct AgentEnd : Event {
  static constexpr std::string_view kName = "agent_end";
  std::vector<Json> messages() const { return json["messages"].items(); }
};

struct AgentSettled : Event {
  static constexpr std::string_view kName = "agent_settled";
  bool aborted() const { return json["aborted"].boolean(); }
};

struct TurnStart : Event {
  static constexpr std::string_view kName = "turn_start";
  std::int64_t turn_index() const { return json["turnIndex"].integer(); }
};

struct TurnEnd : detail::MessageEvent {
  static constexpr std::string_view kName = "turn_end";
  std::int64_t turn_index() const { return json["turnIndex"].integer(); }
  /// stop, length, toolUse, error or aborted
  std::string stop_reason() const { return json["stopReason"].string(); }
  std::vector<Json> tool_results() const { return json["toolResults"].items(); }
};

struct MessageStart : detail::MessageEvent {
  static constexpr std::string_view kName = "message_start";
};

struct MessageUpdate : Event {
  static constexpr std::string_view kName = "message_update";
  /// text, thinking or toolcall, then _start, _delta or _end
  std::string step() const { return json["assistantMessageEvent"]["type"].string(); }
  std::string delta() const { return json["assistantMessageEvent"]["delta"].string(); }
};

struct MessageEnd : detail::MessageEvent {
  static constexpr std::string_view kName = "message_end";
};

struct Context : Event {
  static constexpr std::string_view kName = "context";
  std::vector<Json> messages() const { return json["messages"].items(); }
  void set_messages(const std::vector<Json>& messages) { answer("messages", messages); }
};

struct BeforeProviderRequest : Event {
  static constexpr std::string_view kName = "before_provider_request";
  Json payload() const { return json["payload"]; }
  void set_payload(const Json& payload) { answer("payload", payload); }
};

struct AfterProviderResponse : Event {
  static constexpr std::string_view kName = "after_provider_response";
  std::int64_t status() const { return json["status"].integer(); }
  Json headers() const { return json["headers"]; }
};

struct ProviderStreamEvent : Event {
  static constexpr std::string_view kName = "provider_stream_event";
  Json data() const { return json["data"]; }  ///< As the server sent it.
};

// ---- Tools

struct ToolExecutionStart : detail::ToolEvent {
  static constexpr std::string_view kName = "tool_execution_start";
  Json arguments() const { return json["args"]; }
};

struct ToolExecutionUpdate : detail::ToolEvent {
  static constexpr std::string_view kName = "tool_execution_update";
  Json partial_result() const { return json["partialResult"]; }
};

struct ToolExecutionEnd : detail::ToolEvent {
  static constexpr std::string_view kName = "tool_execution_end";
  Json result() const { return json["result"]; }
  bool is_error() const { return json["isError"].boolean(); }
  std::int64_t duration_ms() const { return json["durationMs"].integer(); }
};

/// A gate, which is an event whose handler can refuse. If the handler throws, the call is blocked too.
struct ToolCall : detail::ToolEvent {
  static constexpr std::string_view kName = "tool_call";
  Json input() const { return json["input"]; }
  void set_input(const Json& input) { answer("input", input); }
  void block(std::string_view reason) { set_reply({{"block", true}, {"reason", reason}}); }
};

/// A gate that every use of a built-in tool passes: in the session, in a sub-agent, and by a plugin.
struct ToolLaunch : Event {
  static constexpr std::string_view kName = "tool_launch";

  /// A program to put in front of the tool's own, for example to confine it.
  struct Launcher {
    std::vector<std::string> argv;
    std::vector<std::string> unset_variables{};
    std::string temp_folder{};         ///< Where long output is saved. Empty: the system's.
    std::vector<std::string> signs{};  ///< Output or an error that holds one of these texts gets the note.
    std::string note{};
  };

  std::string tool_name() const { return json["toolName"].string(); }
  /// The absolute path that a file tool will work on, with its links not yet resolved.
  std::string path() const { return json["path"].string(); }
  std::string cwd() const { return json["cwd"].string(); }
  std::string root() const { return json["root"].string(); }
  /// The plugin that runs the tool itself, if one does.
  std::string caller() const { return json["caller"].string(); }
  /// piso's own files, which the launcher must leave within reach.
  std::vector<std::string> programs() const { return json["programs"].strings(); }

  void launch_with(const Launcher& launcher) {
    answer("launcher", {{"argv", launcher.argv},
                        {"unsetVariables", launcher.unset_variables},
                        {"tempFolder", launcher.temp_folder},
                        {"signs", launcher.signs},
                        {"note", launcher.note}});
  }
  void block(std::string_view reason) { set_reply({{"block", true}, {"reason", reason}}); }
};

struct ToolResult : detail::ToolEvent {
  static constexpr std::string_view kName = "tool_result";
  Json input() const { return json["input"]; }
  std::string text() const { return text_of(json["content"]); }
  Json details() const { return json["details"]; }
  bool is_error() const { return json["isError"].boolean(); }
  void set_text(std::string_view text) { answer("content", text); }
  void set_details(const Json& details) { answer("details", details); }
  void set_error(bool is_error) { answer("isError", is_error); }
};

// ---- The session

struct SessionStart : detail::SessionEvent {
  static constexpr std::string_view kName = "session_start";
  std::string previous_session_file() const { return json["previousSessionFile"].string(); }
};

struct SessionShutdown : detail::SessionEvent {
  static constexpr std::string_view kName = "session_shutdown";
};

struct SessionInfoChanged : Event {
  static constexpr std::string_view kName = "session_info_changed";
  std::string name() const { return json["name"].string(); }
};

struct ResourcesDiscover : detail::SessionEvent {
  static constexpr std::string_view kName = "resources_discover";
  void add_skill_paths(const std::vector<std::string>& paths) { extend("skillPaths", paths); }
  void add_prompt_paths(const std::vector<std::string>& paths) { extend("promptPaths", paths); }
};

struct SessionBeforeSwitch : detail::CancellableEvent {
  static constexpr std::string_view kName = "session_before_switch";
  std::string target_session_file() const { return json["targetSessionFile"].string(); }
};

struct SessionBeforeFork : detail::CancellableEvent {
  static constexpr std::string_view kName = "session_before_fork";
  std::string entry_id() const { return json["entryId"].string(); }
};

struct SessionBeforeCompact : detail::CancellableEvent {
  static constexpr std::string_view kName = "session_before_compact";
  std::string custom_instructions() const { return json["customInstructions"].string(); }
  std::string previous_summary() const { return json["preparation"]["previousSummary"].string(); }
  std::vector<Json> messages() const { return json["preparation"]["messagesToSummarize"].items(); }
  /// Used instead of asking the model.
  void set_summary(std::string_view summary, const Json& details = {}) {
    answer("compaction", {{"summary", summary}, {"details", details}});
  }
};

struct SessionCompact : detail::SessionEvent {
  static constexpr std::string_view kName = "session_compact";
  Json entry() const { return json["compactionEntry"]; }
};

struct SessionBeforeTree : detail::CancellableEvent {
  static constexpr std::string_view kName = "session_before_tree";
  std::string target_id() const { return json["preparation"]["targetId"].string(); }
  std::vector<Json> messages() const { return json["preparation"]["messagesToSummarize"].items(); }
  /// Used instead of asking the model.
  void set_summary(std::string_view summary) { answer("summary", {{"summary", summary}}); }
};

struct SessionTree : Event {
  static constexpr std::string_view kName = "session_tree";
  std::string new_leaf_id() const { return json["newLeafId"].string(); }
  std::string old_leaf_id() const { return json["oldLeafId"].string(); }
};

struct ModelSelect : Event {
  static constexpr std::string_view kName = "model_select";
  Json model() const { return json["model"]; }
  Json previous_model() const { return json["previousModel"]; }
};

struct ThinkingLevelSelect : Event {
  static constexpr std::string_view kName = "thinking_level_select";
  std::string level() const { return json["level"].string(); }
};

}  // namespace event
}  // namespace piso::sdk
