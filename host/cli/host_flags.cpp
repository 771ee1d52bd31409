#include "cli/host_flags.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

std::vector<std::string> comma_list(std::string_view text) {
  std::vector<std::string> items;
  for (const std::string_view item : split(text, ',')) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

Mode parse_mode(const std::string& name, Mode otherwise) {
  if (name == "json") return Mode::Json;
  if (name == "rpc") return Mode::Rpc;
  if (name == "text") return otherwise;
  throw Error("--mode must be text, json or rpc, not {}", name);
}

/// It becomes part of a file name.
std::string checked_session_id(const std::string& id) {
  const auto allowed = [](char c) { return is_identifier_character(c) || c == '.'; };
  if (id.empty() || !std::ranges::all_of(id, allowed)) throw Error("--session-id takes letters, digits, -, _ and .");
  return id;
}

void add_plugin(CommandLine& line, const std::string& path, const Path& cwd) {
  if (path.starts_with("builtin:")) throw Error("{} is an extension of pi's, which piso does not have", path);
  line.plugins.named.push_back(resolve_path(path, cwd));
}

// Each row says what its flag does as one statement about `line`, `value` and `cwd`.
#define DOES(...)                                                                   \
  []([[maybe_unused]] CommandLine& line, [[maybe_unused]] const std::string& value, \
     [[maybe_unused]] const Path& cwd) { __VA_ARGS__; }

// clang-format off
constexpr auto kHostFlags = std::to_array<HostFlag>({
    {"--print", "-p", "", "Answer the prompts and exit",
     DOES(if (line.options.mode == Mode::Interactive) line.options.mode = Mode::Print)},
    {"--mode", "", "MODE", "text, json (events) or rpc",
     DOES(line.options.mode = parse_mode(value, line.options.mode))},

    {"--model", "", "MODEL", "provider/id or a part of an id, with an optional :thinking; mock is offline",
     DOES(line.options.model = value)},
    {"--provider", "", "NAME", "Where to look for --model",
     DOES(line.options.provider = value)},
    {"--api-key", "", "KEY", "The key of the model's provider, for this run",
     DOES(line.options.api_key = value)},
    {"--thinking", "", "LEVEL", "off, minimal, low, medium, high, xhigh or max",
     DOES(line.options.thinking = parse_thinking_level(value))},
    {"--models", "", "PATTERNS", "The models that Ctrl+P cycles through, separated by commas",
     DOES(line.options.model_scope = comma_list(value))},
    {"--list-models", "", "[SEARCH]", "List the models that have a key",
     DOES(line.list_models = value)},

    {"--continue", "-c", "", "Continue this folder's latest session",
     DOES(line.options.session.continue_latest = true)},
    {"--resume", "-r", "", "Pick a session to continue",
     DOES(line.pick_session = true)},
    {"--session", "", "FILE|ID", "Continue a session; a file is created if need be",
     DOES(line.options.session.open = value)},
    {"--session-id", "", "ID", "Continue this folder's session with that id, or begin it",
     DOES(line.options.session.id = checked_session_id(value))},
    {"--fork", "", "FILE|ID", "Continue a copy of a session",
     DOES(line.options.session.fork = value)},
    {"--no-session", "", "", "Save nothing of this conversation",
     DOES(line.options.session.persist = false)},
    {"--session-dir", "", "FOLDER", "Where sessions are kept",
     DOES(line.options.session.folder = resolve_path(value, cwd))},
    {"--name", "-n", "NAME", "Name the session",
     DOES(line.options.session.name = value)},
    {"--export", "", "FILE", "Write a session as HTML, to the next argument if there is one",
     DOES(line.export_session = value)},

    {"--tools", "-t", "TOOLS", "Only these tools; or +name and -name to adjust the default ones",
     DOES(line.options.tools = comma_list(value))},
    {"--exclude-tools", "-xt", "TOOLS", "Never these tools",
     DOES(std::ranges::copy(comma_list(value), std::back_inserter(line.options.excluded_tools)))},
    {"--no-tools", "-nt", "", "No tools",
     DOES(if (!line.options.tools) line.options.tools.emplace())},
    {"--no-builtin-tools", "-nbt", "", "Only the tools of plugins",
     DOES(line.options.no_builtin_tools = true)},

    {"--system-prompt", "", "TEXT|FILE", "Replace the system prompt's instructions",
     DOES(line.options.system_prompt = value)},
    {"--append-system-prompt", "", "TEXT|FILE", "Add to them (repeatable)",
     DOES(line.options.appended_system_prompts.push_back(value))},
    {"--no-context-files", "-nc", "", "Read no AGENTS.md or CLAUDE.md",
     DOES(line.options.resources.context_files = false)},
    {"--skill", "", "PATH", "Load a skill, or a folder of them (repeatable)",
     DOES(line.options.resources.skill_paths.push_back(resolve_path(value, cwd)))},
    {"--no-skills", "-ns", "", "Look for no other skills",
     DOES(line.options.resources.skills = false)},
    {"--prompt-template", "", "PATH", "Load a prompt template, or a folder of them (repeatable)",
     DOES(line.options.resources.template_paths.push_back(resolve_path(value, cwd)))},
    {"--no-prompt-templates", "-np", "", "Look for no other templates",
     DOES(line.options.resources.templates = false)},

    {"--extension", "-e", "FILE", "Load a plugin: a .so, .cpp or .c file (repeatable)",
     DOES(add_plugin(line, value, cwd))},
    {"--no-extensions", "-ne", "", "Load no other plugins, not even the bundled ones",
     DOES(line.plugins.discover = false)},
    {"--in-process", "", "", "Run every plugin inside piso, for a debugger",
     DOES(line.plugins.in_process = true)},
    {"--trace-events", "", "", "Print each event with each handler's time",
     DOES(line.plugins.trace_events = true)},

    {"--agent-dir", "", "FOLDER", "Instead of $PI_CODING_AGENT_DIR or ~/.pi/agent",
     DOES(line.agent_dir = value)},
    {"--approve", "-a", "", "Trust this project's .pi folder, for this run",
     DOES(line.trust = true)},
    {"--no-approve", "-na", "", "Ignore this project's .pi folder, for this run",
     DOES(line.trust = false)},
    {"--use-theme", "", "NAME", "light or dark",
     DOES(line.options.theme = value)},
    {"--verbose", "", "", "Show the start-up banner despite quietStartup",
     DOES(line.options.verbose = true)},
    {"--version", "-v", "", "Print the version",
     DOES(line.version = true)},
    {"--help", "-h", "", "Print this help, or a subcommand's", DOES()},

    {"--offline", "", "", "", DOES()},
    {"--no-themes", "", "", "", DOES()},
    {"--theme", "", "PATH", "", DOES()},
    {"--tui-mode", "", "MODE", "", DOES()},
});
// clang-format on

#undef DOES

}  // namespace

std::span<const HostFlag> host_flags() { return kHostFlags; }

}  // namespace piso
