#include "tools/launched_tools.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "core/message_json.hpp"
#include "tools/factories.hpp"
#include "tools/function_tool.hpp"
#include "tools/save_file.hpp"
#include "tools/scope.hpp"
#include "tools/shell.hpp"

namespace piso {
namespace {

/// A file tool that succeeded gets no note: its result is the content of files, which may hold a sign by chance.
void add_launcher_note(ToolResult& result, const Launcher& launcher, bool is_command) {
  if (!is_command && !result.is_error) return;
  for (Block& block : result.content) {
    auto* text = std::get_if<Text>(&block);
    const auto is_there = [&](const std::string& sign) { return contains(text->text, sign); };
    if (text != nullptr && std::ranges::any_of(launcher.signs, is_there)) text->text += "\n\n" + launcher.note;
  }
}

class GatedTool final : public Tool {
 public:
  GatedTool(ToolPtr tool, ToolScope scope, std::shared_ptr<Shell> shell, LaunchGate gate)
      : tool_(std::move(tool)), scope_(std::move(scope)), shell_(std::move(shell)), gate_(std::move(gate)) {}

  const ToolSpec& spec() const override { return tool_->spec(); }
  void normalize(Json& arguments) const override { tool_->normalize(arguments); }

  ToolResult execute(const ToolInvocation& call) override {
    if (!gate_.has_handlers()) return tool_->execute(call);
    const event::ToolLaunchGate answer = gate_.ask(question_about(call), call.stop);
    if (answer.refusal) return ToolResult::error(*answer.refusal);
    if (answer.launcher.argv.empty()) return tool_->execute(call);

    // A root is enforced by Landlock, under which a launcher could mount nothing, so there the launcher comes first.
    ToolResult result = is_command() && scope_.root.empty() ? run_bash(*shell_, scope_, call, answer.launcher)
                                                            : run_in_another_piso(call, answer.launcher);
    add_launcher_note(result, answer.launcher, is_command());
    return result;
  }

 private:
  bool is_command() const { return spec().name == "bash"; }
  bool changes_a_file() const { return spec().name == "write" || spec().name == "edit"; }

  event::ToolLaunchGate question_about(const ToolInvocation& call) const {
    const InstallTree& tree = shell_->options().tree;
    const std::string typed = string_field(call.arguments, "path", ".");
    const auto locate_path = spec().name == "write" ? locate_new_file : locate;
    return {.tool_name = spec().name,
            .path = is_command() ? Path() : locate_path(scope_, typed),
            .root = scope_.root,
            .cwd = scope_.cwd,
            .caller = call.caller,
            .programs = {tree.program(), tree.helper("")}};
  }

  ToolResult run_in_another_piso(const ToolInvocation& call, const Launcher& launcher) const {
    const ShellOptions& shell = shell_->options();
    const ShellSettings settings = shell.settings ? shell.settings() : ShellSettings();
    const std::string request =
        dump_json({{"name", spec().name},
                   {"arguments", call.arguments},
                   {"root", scope_.root.native()},
                   {"readable", std::vector<std::string>(scope_.readable.begin(), scope_.readable.end())},
                   {"shellPath", settings.path},
                   {"commandPrefix", settings.command_prefix},
                   {"env", shell.environment ? shell.environment() : Environment()}});
    Command command{.argv = launcher.argv, .cwd = scope_.cwd, .unset_variables = launcher.unset_variables};
    command.argv.insert(command.argv.end(), {shell.tree.program(), std::string(kToolCallFlag)});

    const auto lock = changes_a_file() ? lock_file_changes() : std::unique_lock<std::mutex>();
    throw_if_aborted(call.stop);
    // A change of a file is brief, and must not be cut short.
    const Captured ran =
        run_process(command, {.stop = changes_a_file() ? std::stop_token() : call.stop, .input = request});
    if (ran.killed) throw Error("Aborted");
    if (ran.exit_code != 0) {
      return ToolResult::error(fmt::format("{} could not be started: {}", spec().name, trim(ran.err)));
    }
    return tool_result_from_json(parse_json(ran.out));
  }

  ToolPtr tool_;
  ToolScope scope_;
  std::shared_ptr<Shell> shell_;
  LaunchGate gate_;
};

ToolResult run_requested_tool(const Json& request, const std::stop_token& stop) {
  const auto readable = field(request, "readable").get<std::vector<std::string>>();
  const ToolScope scope{fs::current_path(), string_field(request, "root"), {readable.begin(), readable.end()}};
  const auto shell = make_shell(
      {.tree = InstallTree::of_this_program(),
       .settings =
           [&] { return ShellSettings{string_field(request, "shellPath"), string_field(request, "commandPrefix")}; },
       .environment = [&] { return field(request, "env").get<Environment>(); }});
  for (const ToolPtr& tool : make_builtin_tools(scope, shell)) {
    if (tool->spec().name != string_field(request, "name")) continue;
    return tool->execute(
        {.arguments = field(request, "arguments"), .stop = stop, .report_progress = [](const ToolResult&) {}});
  }
  throw Error("there is no built-in tool {}", string_field(request, "name"));
}

}  // namespace

Tools make_gated_tools(const ToolScope& scope, const std::shared_ptr<Shell>& shell, const LaunchGate& gate) {
  Tools tools = make_builtin_tools(scope, shell);
  for (ToolPtr& tool : tools) tool = std::make_shared<GatedTool>(tool, scope, shell, gate);
  return tools;
}

std::string answer_tool_call(std::string_view request, const std::stop_token& stop) {
  try {
    return dump_json(to_json(run_requested_tool(parse_json(request), stop)));
  } catch (const std::exception& error) {
    return dump_json(to_json(ToolResult::error(error.what())));
  }
}

}  // namespace piso
