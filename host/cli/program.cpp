// run_program() reads the command line once without the plugins, and does whatever needs none of them, so that a broken
// plugin cannot get in the way. run_with_plugins() loads them, reads it again with their flags and subcommands, and
// starts a subcommand or a frontend.
#include "cli/program.hpp"

#include <cstdlib>
#include <optional>

#include <unistd.h>

#include "base/error.hpp"
#include "cli/auth_command.hpp"
#include "cli/command_line.hpp"
#include "cli/doctor.hpp"
#include "cli/prompts.hpp"
#include "cli/subcommands.hpp"
#include "config/folders.hpp"
#include "config/trust.hpp"
#include "frontends/console.hpp"
#include "frontends/frontends.hpp"
#include "plugins/handover.hpp"
#include "tools/launched_tools.hpp"

namespace piso {
namespace {

Path current_folder() {
  std::error_code failure;
  Path folder = fs::current_path(failure);
  if (failure) throw Error("cannot use the current folder: {}", failure.message());
  return folder;
}

/// A redirected input or output implies print mode.
Mode effective_mode(Mode asked) {
  const bool on_terminal = ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0;
  return asked == Mode::Interactive && !on_terminal ? Mode::Print : asked;
}

bool decide_trust(const CommandLine& line, const AgentDir& agent_dir, const Path& cwd, const std::stop_token& stop) {
  if (line.trust) return *line.trust;
  if (!has_project_resources(agent_dir, cwd)) {
    // Nothing is worth a question, but a plugin may have a file of its own there.
    return is_folder(cwd / ".pi") && saved_trust(agent_dir, cwd).value_or(false);
  }
  if (const auto saved = saved_trust(agent_dir, cwd)) return *saved;
  const bool opens_terminal = effective_mode(line.options.mode) == Mode::Interactive && !line.subcommand &&
                              line.help.empty() && !line.list_models && line.export_session.empty();
  return opens_terminal && ask_for_trust(agent_dir, cwd, stop);
}

Workspace locate_workspace(const CommandLine& line, const Path& cwd, const std::stop_token& stop) {
  const AgentDir agent_dir = AgentDir::locate(line.agent_dir);
  // A piso that a command starts should find the same folder.
  if (!line.agent_dir.empty()) ::setenv("PI_CODING_AGENT_DIR", agent_dir.root.c_str(), 1);
  return {agent_dir, cwd, decide_trust(line, agent_dir, cwd, stop)};
}

Options effective_options(Options options, const Path& cwd) {
  options.mode = effective_mode(options.mode);
  if (options.system_prompt) options.system_prompt = text_or_file(*options.system_prompt, cwd);
  for (std::string& addition : options.appended_system_prompts) addition = text_or_file(addition, cwd);
  const std::string folder = environment_variable("PI_CODING_AGENT_SESSION_DIR");
  if (options.session.folder.empty() && !folder.empty()) options.session.folder = resolve_path(folder, cwd);
  return options;
}

int run_frontend(Runtime& runtime, const CommandLine& line, const std::stop_token& stop) {
  const Mode mode = runtime.options().mode;
  const Path& cwd = runtime.workspace().cwd;
  if (mode == Mode::Interactive) {
    return run_terminal(runtime, {compose_prompts(line.words, {}, cwd), line.pick_session}, stop);
  }
  if (line.pick_session) throw Error("--resume needs a terminal: name the session with --session");
  if (mode == Mode::Rpc) {
    if (!line.words.empty()) throw Error("--mode rpc takes no prompt or @file: send a prompt command");
    return run_rpc(runtime, stop);
  }
  const std::string piped = ::isatty(STDIN_FILENO) != 0 ? "" : read_piped_input(stop);
  return run_print(runtime, compose_prompts(line.words, piped, cwd), stop);
}

int run_with_plugins(Runtime& runtime, const CommandLine& first_reading, const std::vector<std::string>& arguments,
                     const std::stop_token& stop) {
  // Until a frontend takes over.
  std::optional<EventBus::Observation> trouble(std::in_place, runtime.bus(), print_trouble);
  // A process opens one library at a time, so libcurl would hold up the plugins if it came before them.
  PluginHost plugins(runtime, first_reading.plugins, [&] {
    if (first_reading.options.mode != Mode::Interactive) runtime.expect_request(first_reading.options);
  });

  Vocabulary vocabulary{host_subcommands(), plugins.flags(), true};
  std::ranges::move(plugins.subcommands(), std::back_inserter(vocabulary.subcommands));
  const Path& cwd = runtime.workspace().cwd;
  const CommandLine line = parse_command_line(arguments, vocabulary, cwd, runtime.warn());
  if (!line.help.empty()) {
    print_out(line.help);
    return 0;
  }
  if (line.subcommand && line.subcommand->plugin.empty()) {
    print_out(run_host_subcommand(runtime, line, stop));
    return 0;
  }

  plugins.set_flags(line.plugin_flags);
  Options options = effective_options(line.options, cwd);
  runtime.configure(options);
  if (line.list_models) {
    list_models(runtime, *line.list_models);
    return 0;
  }

  const auto start_frontend = [&](const Path& session_file) {
    if (!session_file.empty()) {
      const SessionOptions& asked = options.session;
      if (line.pick_session || !(asked.open + asked.fork + asked.id).empty()) {
        throw Error("piso {} has a session of its own, and cannot open another", line.subcommand->name);
      }
      options.session = {
          .persist = options.session.persist, .open = session_file.string(), .name = options.session.name};
      runtime.configure(options);
    }
    trouble.reset();
    return run_frontend(runtime, line, stop);
  };
  if (!line.subcommand) return start_frontend({});
  return plugins.run_subcommand(
      {line.subcommand->name, line.words, line.subcommand_flags, start_frontend, format_for_stdout}, stop);
}

}  // namespace

int run_program(std::vector<std::string> arguments, const std::stop_token& stop) {
  if (arguments.size() == 1 && arguments[0] == kToolCallFlag) {
    print_out(answer_tool_call(read_piped_input(stop), stop));
    return 0;
  }
  const bool is_background_job = arguments.size() == 1 && arguments[0] == kHandoverFlag;
  if (is_background_job) arguments = receive_handover();
  const Path cwd = current_folder();
  CommandLine line = parse_command_line(arguments, {.subcommands = host_subcommands()}, cwd, print_notice);
  line.plugins.background = is_background_job;
  if (line.version) {
    print_out(fmt::format("{}\n", version()));
    return 0;
  }
  if (line.subcommand && !line.help.empty()) {
    print_out(line.help);
    return 0;
  }

  const Workspace workspace = locate_workspace(line, cwd, stop);
  if (line.subcommand && line.subcommand->name == "doctor") return run_doctor(workspace, line, stop);
  const Log log(workspace.agent_dir.log_file());
  Runtime runtime(workspace, InstallTree::of_this_program(), log, std::make_shared<ConsoleUi>());
  if (line.subcommand && line.subcommand->name == "auth") return run_auth_command(runtime, line, stop);
  if (line.subcommand) {
    print_out(run_host_subcommand(runtime, line, stop));
    return 0;
  }
  if (!line.export_session.empty()) {
    export_session(runtime, line);
    return 0;
  }
  return run_with_plugins(runtime, line, arguments, stop);
}

}  // namespace piso
