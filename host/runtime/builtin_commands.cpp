#include "runtime/builtin_commands.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "runtime/runtime.hpp"
#include "session/html_export.hpp"
#include "session/session_stats.hpp"

namespace piso {
namespace {

void say(Runtime& runtime, const std::string& text) { runtime.ui()->notify(text, Severity::Info); }

const std::string& required_argument(const std::string& arguments, std::string_view usage) {
  if (arguments.empty()) throw Error("this command needs an argument: {}", usage);
  return arguments;
}

void require_not_cancelled(bool is_done) {
  if (!is_done) throw Error("a plugin cancelled it");
}

void offer_for_editing(Runtime& runtime, const std::optional<MarkedText>& text) {
  require_not_cancelled(text.has_value());
  if (!text->empty()) runtime.ui()->set_editor_text(text->str());
}

void run_model(Runtime& runtime, const std::string& arguments) {
  const ModelChoice choice = runtime.models().registry().resolve(required_argument(arguments, "/model NAME"));
  runtime.models().select(choice);
  say(runtime, "Model: " + choice.model.reference());
}

void run_thinking(Runtime& runtime, const std::string& arguments) {
  const ModelInfo model = runtime.models().required();
  if (!model.reasoning) throw Error("{} has no thinking levels", model.reference());
  runtime.models().set_thinking(parse_thinking_level(required_argument(arguments, "/thinking LEVEL")));
  say(runtime, fmt::format("Thinking: {}", name_of(runtime.models().thinking())));
}

void run_new(Runtime& runtime, const std::string&) { require_not_cancelled(runtime.new_session()); }
void run_clone(Runtime& runtime, const std::string&) { require_not_cancelled(runtime.clone()); }
void run_compact(Runtime& runtime, const std::string& focus) { runtime.compact(focus); }

void run_resume(Runtime& runtime, const std::string& arguments) {
  const std::string& reference = required_argument(arguments, "/resume FILE, or /resume ID");
  const Path& cwd = runtime.workspace().cwd;
  require_not_cancelled(
      runtime.switch_session(runtime.session_store().find(reference, cwd).value_or(resolve_path(reference, cwd))));
}

void run_tree(Runtime& runtime, const std::string& arguments) {
  offer_for_editing(runtime, runtime.navigate(required_argument(arguments, "/tree ENTRY-ID"), std::nullopt));
}

void run_fork(Runtime& runtime, const std::string& arguments) {
  offer_for_editing(runtime, runtime.fork_before(required_argument(arguments, "/fork ENTRY-ID")));
}

void run_name(Runtime& runtime, const std::string& arguments) {
  runtime.set_session_name(required_argument(arguments, "/name NAME"));
}

void run_session(Runtime& runtime, const std::string&) {
  const auto session = runtime.session();
  const SessionStats stats = stats_of(*session);
  StyledLines lines;
  const auto add = [&](std::string_view label, const std::string& value) {
    lines.push_back({{fmt::format("{:8}  ", label), "accent"}, {value}});
  };
  const auto spend = [](const Usage& usage) {
    return fmt::format("{} in, {} cached, {} out, ${:.4f}", usage.input + usage.cache_write, usage.cache_read,
                       usage.output, usage.cost.total());
  };
  if (!session->name().empty()) add("Name", session->name());
  add("File", session->file().empty() ? "not saved" : session->file().string());
  add("Id", session->header().id);
  add("Messages", fmt::format("{} prompts, {} replies, {} tool calls", stats.user_messages, stats.assistant_messages,
                              stats.tool_calls));
  add("Tokens", spend(stats.usage));
  for (const auto& [model, usage] : stats.usage_by_model) add(model, spend(usage));
  runtime.ui()->notify_styled(lines);
}

void run_export(Runtime& runtime, const std::string& arguments) {
  const Path& cwd = runtime.workspace().cwd;
  const Path file = arguments.empty() ? Path() : resolve_path(arguments, cwd);
  say(runtime, "Exported to " + export_html(*runtime.session(), file, cwd).string());
}

void run_reload(Runtime& runtime, const std::string&) {
  const std::vector<std::string> failures = runtime.reload();
  if (!failures.empty()) throw Error("{}", join(failures, "\n"));
  say(runtime, "Reloaded plugins, settings, skills and templates.");
}

constexpr RuntimeCommand kRuntimeCommands[] = {
    {"model", "Pick the model", run_model},
    {"thinking", "Pick how much the model thinks", run_thinking},
    {"new", "Start a new session", run_new},
    {"resume", "Go on with another session", run_resume},
    {"tree", "Go back to any point of this session", run_tree},
    {"fork", "Start a new session from an earlier prompt", run_fork},
    {"clone", "Copy this branch into a new session", run_clone},
    {"name", "Name the session", run_name},
    {"session", "Show the session's file, tokens and cost", run_session},
    {"compact", "Summarize the older messages, with an optional focus", run_compact},
    {"export", "Write the session as an HTML page", run_export},
    {"reload", "Load plugins, settings, skills and templates anew", run_reload},
};

}  // namespace

std::span<const RuntimeCommand> runtime_commands() { return kRuntimeCommands; }

const RuntimeCommand* find_runtime_command(std::string_view name) {
  const auto* found = std::ranges::find(kRuntimeCommands, name, &RuntimeCommand::name);
  return found != std::end(kRuntimeCommands) ? found : nullptr;
}

SlashCommand::SlashCommand(std::string_view text) {
  if (!text.starts_with('/')) return;
  const std::size_t end = std::min(text.find_first_of(" \t\r\n"), text.size());
  name = text.substr(1, end - 1);
  arguments = trim(text.substr(end));
}

}  // namespace piso
