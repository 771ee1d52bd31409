// The command line is read twice: once to learn which plugins to load, and again with their flags and subcommands.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/warn.hpp"
#include "plugins/plugin_host.hpp"
#include "runtime/options.hpp"

namespace piso {

struct CommandLine {
  // What decides what loads.
  std::string agent_dir;
  PluginSelection plugins;
  std::optional<bool> trust;

  Options options;  ///< Its mode is Interactive unless a flag says otherwise.
  bool pick_session = false;
  bool wants_api_key = false;  ///< `piso auth` with an `--api-key` that has no value.
  bool version = false;
  std::string help;  ///< The text to print, if help was asked for.
  std::optional<std::string> list_models;
  std::string export_session;

  FlagValues plugin_flags;
  std::optional<SubcommandSpec> subcommand;
  FlagValues subcommand_flags;
  std::vector<std::string> words;  ///< Prompts and @files, or the subcommand's arguments.
};

/// The names that are not among the host's flags. A subcommand of the host's own has no `plugin`.
struct Vocabulary {
  std::vector<SubcommandSpec> subcommands;
  std::vector<FlagSpec> flags;
  bool complete = false;  ///< Until the plugins have loaded, an unknown flag may be theirs.
};

/// Relative paths start at `cwd`. Where two have one name the first wins, the host before all, with a warning.
CommandLine parse_command_line(const std::vector<std::string>& arguments, const Vocabulary& vocabulary, const Path& cwd,
                               const Warn& warn);

}  // namespace piso
