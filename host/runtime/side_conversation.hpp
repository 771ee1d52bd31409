// Conversations beside the session's own: one model call, or a whole sub-agent. Both block their caller.
#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "agent/run_outcome.hpp"
#include "base/process.hpp"
#include "core/events.hpp"
#include "core/model.hpp"

namespace piso {

class Runtime;

struct CompletionSpec {
  std::string model;  ///< Empty: the session's.
  ModelRequest request;
  std::optional<Millis> timeout;  ///< For all attempts together.
  std::string cost_kind;          ///< The name under which the cost counts in the session. Empty: it does not count.
};

/// Asks for one reply, with retries as the settings say. A model's failure and a missed deadline are reported in the
/// reply. Throws an Error for an unknown model, or a forced tool that the request does not have.
AssistantMessage complete_aside(Runtime& runtime, CompletionSpec spec, const std::stop_token& stop);

struct SubAgentSpec {
  std::string system_prompt;
  std::string prompt;
  std::string model;  ///< Empty: the session's.
  std::optional<ThinkingLevel> thinking;
  std::optional<std::int64_t> max_tokens;  ///< Of each reply.

  Path cwd;                    ///< Empty: the session's.
  Path root;                   ///< Confines the built-in tools, if set.
  std::vector<Path> readable;  ///< Also open to a confined bash.
  Environment environment;
  std::vector<std::string> builtin_tools;
  Tools own_tools;  ///< One with the name of a built-in tool replaces it.
  /// The run is finished once a call of this tool has succeeded.
  std::string final_tool;
  bool pass_parent_gates = true;
  /// With kAnyTool, each reply must call a tool. With a name, the first reply must call that one.
  std::string forced_tool;
  RawJson reply_schema;  ///< For the reply that calls no tool.

  int max_turns = 0;  ///< 0: no limit.
  std::optional<Millis> timeout;
  std::int64_t token_budget = 0;  ///< Of prompts and replies together, checked between turns; 0: no limit.
  Path session_file;              ///< Empty: kept in memory.
  bool count_cost = true;         ///< In the parent session.

  /// Hears the sub-agent's own bus, and may reply as a plugin does to `tool_call` and `tool_result`.
  std::vector<std::string> events;
  std::function<void(Event&, const std::stop_token&)> on_event;
};

struct SubAgentResult {
  RunOutcome outcome;
  Messages messages;
  Usage usage;
};

SubAgentResult run_sub_agent(Runtime& runtime, const SubAgentSpec& spec, const std::stop_token& stop);

}  // namespace piso
