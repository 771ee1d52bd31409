// A frontend gives the configured runtime its Ui, starts it, sends input, shows events and shuts it down.
// `stop` is requested when a signal asks piso to end. Each returns the exit code; a failure to start is an Error.
#pragma once

#include <stop_token>
#include <vector>

#include "runtime/runtime.hpp"

namespace piso {

/// Print and JSON mode: runs the prompts in turn.
int run_print(Runtime& runtime, std::vector<Prompt> prompts, const std::stop_token& stop);

int run_rpc(Runtime& runtime, const std::stop_token& stop);

struct TerminalOptions {
  std::vector<Prompt> prompts;
  bool pick_session = false;
};

int run_terminal(Runtime& runtime, TerminalOptions options, const std::stop_token& stop);

/// Asks on the terminal whether the project may be trusted, and saves an answer that is meant to last.
bool ask_for_trust(const AgentDir& agent_dir, const Path& cwd, const std::stop_token& stop);

}  // namespace piso
