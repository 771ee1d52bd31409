// What piso does without a conversation.
#pragma once

#include <string>
#include <vector>

#include "cli/command_line.hpp"
#include "runtime/runtime.hpp"

namespace piso {

std::vector<SubcommandSpec> host_subcommands();

/// Needs no plugin loaded, so that one which stops start-up can still be removed.
/// Returns what to print.
std::string run_host_subcommand(Runtime& runtime, const CommandLine& line, const std::stop_token& stop);

void list_models(Runtime& runtime, const std::string& search);
void export_session(Runtime& runtime, const CommandLine& line);

}  // namespace piso
