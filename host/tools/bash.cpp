#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "tools/command_output.hpp"
#include "tools/factories.hpp"
#include "tools/function_tool.hpp"
#include "tools/shell.hpp"

namespace piso {
namespace {

ToolSpec bash_spec() {
  return {.name = "bash",
          .description =
              "Run a shell command in the working folder and get its stdout and stderr, merged. The command has no "
              "terminal and no input, and each call starts a new shell. Of long output you get the last 2000 lines or "
              "50 KiB, and the path of a file with more.",
          .parameters = {R"({"type":"object","properties":{)"
                         R"("command":{"type":"string","description":"The command line"},)"
                         R"("timeout":{"type":"number","description":"Seconds until it is ended; by default never"}},)"
                         R"("required":["command"]})"},
          .prompt_snippet = "Run shell commands: build, test, search, use git"};
}

/// Runs `job` with its output cleaned into `output`, and into `listener` if there is one.
ShellOutcome run_into(CommandOutput& output, Shell& shell, ShellJob job,
                      const std::function<void(std::string_view)>& listener = {}) {
  OutputCleaner cleaner;
  bool was_at_return = false;
  const auto deliver = [&](std::string_view text) {
    if (text.empty()) return;
    output.append(text);
    if (!listener) return;
    // A listener cannot take a line back, so for it a carriage return ends one.
    const bool ends_crlf = std::exchange(was_at_return, text.ends_with('\r')) && text.starts_with('\n');
    if (ends_crlf) text.remove_prefix(1);
    if (!text.empty()) listener(with_line_feeds(text));
  };
  job.on_output = [&](std::string_view raw) { deliver(cleaner.feed(raw)); };
  ShellOutcome outcome = shell.run(job);
  deliver(cleaner.finish());
  return outcome;
}

std::string truncation_notice(const Truncation& cut, const CommandOutput& output) {
  const std::string shown =
      fmt::format("Showing the last {} of {}, from line {} of {}.", format_size(cut.shown_bytes),
                  format_size(cut.total_bytes), cut.total_lines - cut.shown_lines + 1, cut.total_lines);
  if (output.log_path().empty()) return shown + " The rest could not be saved.";
  const std::string saved =
      output.log_is_whole() ? "Full output" : "The first " + format_size(CommandOutput::kMaxLogBytes);
  return fmt::format("{} {}: {}", shown, saved, output.log_path().native());
}

std::string background_notice(const std::vector<supervisor::Process>& processes) {
  constexpr std::size_t kMaxNamed = 8;
  std::vector<std::string> names;
  for (const auto& process : processes) {
    names.push_back(fmt::format("{} (pid {})", one_line(process.name, 32), process.pid));
  }
  if (names.size() > kMaxNamed) {
    names.resize(kMaxNamed);
    names.push_back(fmt::format("{} more", processes.size() - kMaxNamed));
  }
  return fmt::format("Still running in the background: {}. Further output is dropped unless it was redirected.",
                     join(names, ", "));
}

/// Empty for a command that succeeded.
std::string failure_of(const ShellOutcome& outcome, double timeout_seconds) {
  if (outcome.ending == ShellOutcome::Ending::Aborted) return "Command aborted";
  if (outcome.ending == ShellOutcome::Ending::TimedOut) {
    return fmt::format("Command timed out after {} seconds", timeout_seconds);
  }
  return outcome.exit_code == 0 ? "" : fmt::format("Command exited with code {}", outcome.exit_code);
}

ToolResult bash_result(const CommandOutput& output, const ShellOutcome& outcome, const std::string& failure) {
  auto [text, truncation] = output.tail();
  Json details;
  if (truncation) {
    text = with_notice(std::move(text), truncation_notice(*truncation, output));
    details["truncation"] = truncation->to_json();
    if (!output.log_path().empty()) details["fullOutputPath"] = output.log_path().native();
  }
  // A value from a file with CRLF line ends looks redrawn too, when it is printed within a line.
  if (output.has_redrawn()) {
    text = with_notice(std::move(text), "Of a line with carriage returns, only the part after the last is shown.");
  }
  if (!outcome.left_running.empty()) text = with_notice(std::move(text), background_notice(outcome.left_running));
  if (!failure.empty()) text += (text.empty() ? "" : text.ends_with('\n') ? "\n" : "\n\n") + failure;
  return {
      .content = {Text{text.empty() ? "(no output)" : text}}, .details = to_raw(details), .is_error = !failure.empty()};
}

}  // namespace

ToolResult run_bash(Shell& shell, const ToolScope& scope, const ToolInvocation& call, const Launcher& launcher) {
  constexpr double kMaxTimeoutSeconds = 1e8;
  const double timeout = std::min(number_field(call.arguments, "timeout"), kMaxTimeoutSeconds);
  CommandOutput output(launcher.temp_folder);
  ShellJob job{.command = required_string(call.arguments, "command"),
               .scope = scope,
               .stop = call.stop,
               .on_progress = [&] { call.report_progress(ToolResult::text(output.tail().text)); },
               .launcher = launcher};
  if (timeout > 0) job.timeout = Millis(std::llround(timeout * 1000));
  const ShellOutcome outcome = run_into(output, shell, std::move(job));
  return bash_result(output, outcome, failure_of(outcome, timeout));
}

ToolPtr make_bash_tool(const ToolScope& scope, const std::shared_ptr<Shell>& shell) {
  return make_function_tool(bash_spec(), [=](const ToolInvocation& call) { return run_bash(*shell, scope, call, {}); });
}

BashExecution run_user_command(Shell& shell, const std::string& command, const Path& cwd,
                               const std::function<void(std::string_view)>& on_output, const std::stop_token& stop) {
  CommandOutput output;
  const ShellOutcome outcome =
      run_into(output, shell, {.command = command, .scope = {.cwd = cwd}, .stop = stop}, on_output);
  const bool cancelled = outcome.ending != ShellOutcome::Ending::Exited;
  auto [text, truncation] = output.tail();
  return {.command = command,
          .output = std::move(text),
          .exit_code = cancelled ? std::nullopt : std::optional(outcome.exit_code),
          .cancelled = cancelled,
          .truncated = truncation.has_value(),
          .full_output_path = output.log_path()};
}

}  // namespace piso
