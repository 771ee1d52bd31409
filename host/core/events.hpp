// Everything that happens in a session, under pi's names.
//
// Fields below a "Reply" mark are the answer of plugins: the emitter reads them once the event has been delivered.
// `kAudience` says who hears an event: plugins, frontends (and so the JSON stream), or both.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/launcher.hpp"
#include "core/message.hpp"
#include "core/model.hpp"

namespace piso {

enum class InputSource { Interactive, Rpc, Extension };
inline constexpr auto kInputSourceNames = enum_names<InputSource>(
    {{InputSource::Interactive, "interactive"}, {InputSource::Rpc, "rpc"}, {InputSource::Extension, "extension"}});

/// How input that arrives during a run joins it: before the next request, or when the run would otherwise end.
enum class Delivery { Steer, FollowUp };
inline constexpr auto kDeliveryNames =
    enum_names<Delivery>({{Delivery::Steer, "steer"}, {Delivery::FollowUp, "followUp"}});

enum class CompactionReason { Manual, Threshold, Overflow };
inline constexpr auto kCompactionReasonNames = enum_names<CompactionReason>({{CompactionReason::Manual, "manual"},
                                                                             {CompactionReason::Threshold, "threshold"},
                                                                             {CompactionReason::Overflow, "overflow"}});

/// Why a session starts, ends or changes.
enum class SessionReason { Startup, Reload, New, Resume, Fork, Tree, Quit };
inline constexpr auto kSessionReasonNames = enum_names<SessionReason>({{SessionReason::Startup, "startup"},
                                                                       {SessionReason::Reload, "reload"},
                                                                       {SessionReason::New, "new"},
                                                                       {SessionReason::Resume, "resume"},
                                                                       {SessionReason::Fork, "fork"},
                                                                       {SessionReason::Tree, "tree"},
                                                                       {SessionReason::Quit, "quit"}});

struct CompactionResult {
  std::string summary;
  std::string first_kept_entry_id;
  std::int64_t tokens_before = 0;
  std::int64_t estimated_tokens_after = 0;
  std::optional<Usage> usage;
  RawJson details;
};

namespace event {

enum class Audience { Plugins, Frontends, Both };

#define PISO_EVENT(name, audience)                 \
  static constexpr std::string_view kName = #name; \
  static constexpr Audience kAudience = Audience::audience

// ---- Input and the start of a run

struct Input {
  PISO_EVENT(input, Plugins);
  InputSource source;
  std::optional<Delivery> delivery;  ///< Set while a run is active.
  // Reply
  std::string text;
  std::vector<Image> images;
  bool handled = false;
};

struct UserBash {
  PISO_EVENT(user_bash, Plugins);
  std::string command;
  bool exclude_from_context = false;
  std::string cwd;
  // Reply
  std::optional<BashExecution> result;  ///< Used instead of running the command.
};

struct BeforeAgentStart {
  PISO_EVENT(before_agent_start, Plugins);
  std::string prompt;
  std::vector<Image> images;
  // Reply
  std::string system_prompt;            ///< For this run.
  std::vector<CustomMessage> messages;  ///< Added after the prompt.
};

// ---- The loop

struct AgentStart {
  PISO_EVENT(agent_start, Both);
};

struct AgentEnd {
  PISO_EVENT(agent_end, Both);
  Messages messages;
  bool will_retry = false;
};

struct AgentSettled {
  PISO_EVENT(agent_settled, Both);
  bool aborted = false;
};

struct TurnStart {
  PISO_EVENT(turn_start, Both);
  int turn_index = 0;
};

struct TurnEnd {
  PISO_EVENT(turn_end, Both);
  int turn_index = 0;
  MessagePtr message;
  Messages tool_results;
};

struct MessageStart {
  PISO_EVENT(message_start, Both);
  MessagePtr message;
};

struct MessageUpdate {
  PISO_EVENT(message_update, Both);
  StreamDelta delta;  ///< Its views end with the delivery.
};

struct MessageEnd {
  PISO_EVENT(message_end, Both);
  MessagePtr message;
};

struct Context {
  PISO_EVENT(context, Plugins);
  // Reply
  Messages messages;  ///< For this request alone.
};

struct BeforeProviderRequest {
  PISO_EVENT(before_provider_request, Plugins);
  // Reply
  RawJson payload;
};

struct AfterProviderResponse {
  PISO_EVENT(after_provider_response, Plugins);
  int status = 0;
  std::map<std::string, std::string> headers;
};

struct ProviderStreamEvent {
  PISO_EVENT(provider_stream_event, Plugins);
  std::string data;  ///< As the server sent it.
};

// ---- Tools

struct ToolExecutionStart {
  PISO_EVENT(tool_execution_start, Both);
  ToolCall call;
};

struct ToolExecutionUpdate {
  PISO_EVENT(tool_execution_update, Both);
  ToolCall call;
  ToolResult partial_result;
};

struct ToolExecutionEnd {
  PISO_EVENT(tool_execution_end, Both);
  ToolCall call;
  ToolResult result;
  std::optional<Millis> duration;  ///< None if the tool did not run.
};

struct ToolCallGate {
  PISO_EVENT(tool_call, Plugins);
  // Reply
  ToolCall call;                       ///< Its arguments may be replaced.
  std::optional<std::string> refusal;  ///< What the model is told instead of a result.
};

/// Asked each time that a built-in tool is about to work, whoever called it.
struct ToolLaunchGate {
  PISO_EVENT(tool_launch, Plugins);
  std::string tool_name;
  std::string path;  ///< The file or folder that a file tool will work on.
  std::string root;  ///< Of the tool's scope, if it has one.
  std::string cwd;
  std::string caller;                 ///< The plugin that runs the tool itself, if one does.
  std::vector<std::string> programs;  ///< piso's own, which a launcher must leave within reach.
  // Reply
  Launcher launcher;
  std::optional<std::string> refusal;
};

struct ToolResultHook {
  PISO_EVENT(tool_result, Plugins);
  ToolCall call;
  // Reply
  ToolResult result;
};

// ---- The session

struct SessionStart {
  PISO_EVENT(session_start, Plugins);
  SessionReason reason;
  std::string previous_session_file;
};

struct SessionShutdown {
  PISO_EVENT(session_shutdown, Plugins);
  SessionReason reason;
};

struct ResourcesDiscover {
  PISO_EVENT(resources_discover, Plugins);
  std::string cwd;
  SessionReason reason;
  // Reply
  std::vector<std::string> skill_paths;
  std::vector<std::string> prompt_paths;
};

struct SessionBeforeSwitch {
  PISO_EVENT(session_before_switch, Plugins);
  SessionReason reason;
  std::string target_session_file;
  // Reply
  bool cancel = false;
};

struct SessionBeforeFork {
  PISO_EVENT(session_before_fork, Plugins);
  std::string entry_id;
  std::string position;  ///< `before` or `at` the entry.
  // Reply
  bool cancel = false;
};

struct SessionBeforeCompact {
  PISO_EVENT(session_before_compact, Plugins);
  CompactionReason reason;
  std::string custom_instructions;
  Messages messages_to_summarize;
  std::string previous_summary;
  std::string first_kept_entry_id;
  std::int64_t tokens_before = 0;
  // Reply
  bool cancel = false;
  std::optional<CompactionResult> compaction;  ///< Used instead of asking the model.
};

struct SessionCompact {
  PISO_EVENT(session_compact, Plugins);
  CompactionReason reason;
  std::string entry_id;
  CompactionResult result;
  bool from_extension = false;
};

struct SessionBeforeTree {
  PISO_EVENT(session_before_tree, Plugins);
  std::string target_id;
  std::string old_leaf_id;
  bool user_wants_summary = false;
  Messages messages_to_summarize;
  // Reply
  bool cancel = false;
  std::optional<std::string> summary;  ///< Used instead of asking the model.
};

struct SessionTree {
  PISO_EVENT(session_tree, Plugins);
  std::string new_leaf_id;
  std::string old_leaf_id;
};

struct ModelSelect {
  PISO_EVENT(model_select, Plugins);
  ModelInfo model;
  std::optional<ModelInfo> previous_model;
  std::string source;  ///< set, cycle or restore
};

struct ThinkingLevelSelect {
  PISO_EVENT(thinking_level_select, Plugins);
  ThinkingLevel level;
  ThinkingLevel previous_level;
};

// ---- State that frontends show

struct QueueUpdate {
  PISO_EVENT(queue_update, Frontends);
  std::vector<std::string> steering;
  std::vector<std::string> follow_up;
};

struct EntryAppended {
  PISO_EVENT(entry_appended, Frontends);
  std::string custom_type;
  RawJson entry;
};

struct SessionInfoChanged {
  PISO_EVENT(session_info_changed, Both);
  std::string name;
};

struct ThinkingLevelChanged {
  PISO_EVENT(thinking_level_changed, Frontends);
  ThinkingLevel level;
};

struct ModelChanged {
  PISO_EVENT(model_changed, Frontends);
  ModelInfo model;
};

/// Another session, or another branch of this one, is now current.
struct SessionChanged {
  PISO_EVENT(session_changed, Frontends);
  SessionReason reason;
};

/// The settings, skills, templates and plugins have been loaded anew.
struct Reloaded {
  PISO_EVENT(reloaded, Frontends);
};

struct CompactionStart {
  PISO_EVENT(compaction_start, Frontends);
  CompactionReason reason;
};

struct CompactionEnd {
  PISO_EVENT(compaction_end, Frontends);
  CompactionReason reason;
  std::optional<CompactionResult> result;
  bool aborted = false;
  bool will_retry = false;
  std::string error_message;
};

struct AutoRetryStart {
  PISO_EVENT(auto_retry_start, Frontends);
  int attempt = 0;
  int max_attempts = 0;
  Millis delay{};
  std::string error_message;
};

struct AutoRetryEnd {
  PISO_EVENT(auto_retry_end, Frontends);
  bool success = false;
  int attempt = 0;
  std::string final_error;
};

/// A plugin's handler threw, crashed or is stuck. Frontends show it; the run goes on.
struct ExtensionError {
  PISO_EVENT(extension_error, Frontends);
  std::string plugin;
  std::string extension_path;
  std::string event;
  std::string error;
};

/// A plugin asks for piso to end. The frontend does so once the session is idle.
struct ShutdownRequested {
  PISO_EVENT(shutdown_requested, Frontends);
};

#undef PISO_EVENT

}  // namespace event

using Event =
    std::variant<event::Input, event::UserBash, event::BeforeAgentStart, event::AgentStart, event::AgentEnd,
                 event::AgentSettled, event::TurnStart, event::TurnEnd, event::MessageStart, event::MessageUpdate,
                 event::MessageEnd, event::Context, event::BeforeProviderRequest, event::AfterProviderResponse,
                 event::ProviderStreamEvent, event::ToolExecutionStart, event::ToolExecutionUpdate,
                 event::ToolExecutionEnd, event::ToolCallGate, event::ToolLaunchGate, event::ToolResultHook,
                 event::SessionStart, event::SessionShutdown, event::ResourcesDiscover, event::SessionBeforeSwitch,
                 event::SessionBeforeFork, event::SessionBeforeCompact, event::SessionCompact, event::SessionBeforeTree,
                 event::SessionTree, event::ModelSelect, event::ThinkingLevelSelect, event::QueueUpdate,
                 event::EntryAppended, event::SessionInfoChanged, event::ThinkingLevelChanged, event::ModelChanged,
                 event::SessionChanged, event::Reloaded, event::CompactionStart, event::CompactionEnd,
                 event::AutoRetryStart, event::AutoRetryEnd, event::ExtensionError, event::ShutdownRequested>;

inline std::string_view name_of(const Event& event) {
  return std::visit([](const auto& kind) { return kind.kName; }, event);
}

}  // namespace piso
