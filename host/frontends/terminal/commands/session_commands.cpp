#include "base/text.hpp"
#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/outside_programs.hpp"
#include "frontends/terminal/scene.hpp"

namespace piso::terminal {
namespace {

void expect_done(bool done) {
  if (!done) throw Error("a plugin cancelled it");
}

void resume_session(const CommandCall& call) {
  if (const std::optional<Path> file = pick_session(call)) expect_done(call.runtime.switch_session(*file));
}

void fork_session(const CommandCall& call) {
  const auto session = call.runtime.session();
  Choices choices{.title = "A new session from just before"};
  std::vector<std::string> ids;
  for (const Entry& entry : session->branch(session->leaf_id())) {
    const auto* prompt = entry.message ? entry.message->as<UserMessage>() : nullptr;
    if (prompt == nullptr || !prompt->plugin.empty()) continue;
    choices.selected = ids.size();
    choices.items.push_back({one_line(text_of(prompt->content), 200)});
    ids.push_back(entry.id);
  }
  if (ids.empty()) throw Error("the session has no prompt to fork from");
  if (const auto choice = call.ui.pick(std::move(choices), call.stop)) {
    return_to_editor(call, call.runtime.fork_before(ids[choice->index]));
  }
}

void name_session(const CommandCall& call) {
  const auto name = call.ui.edit("The session's name", call.runtime.session()->name(), call.stop);
  if (name) call.runtime.set_session_name(*name);
}

void copy_reply(const CommandCall& call) {
  const Messages messages = call.runtime.session()->messages();
  for (auto message = messages.rbegin(); message != messages.rend(); ++message) {
    const auto* reply = (*message)->as<AssistantMessage>();
    if (reply == nullptr || text_of(reply->content).empty()) continue;
    return copy_text(call, text_of(reply->content));
  }
  throw Error("there is no reply to copy");
}

constexpr BuiltinCommand kSessionCommands[] = {
    {"resume", "", resume_session},
    {"tree", "", move_in_tree},
    {"fork", "", fork_session},
    {"name", "", name_session},
    {"copy", "Copy the last reply", copy_reply},
};

}  // namespace

std::span<const BuiltinCommand> session_commands() { return kSessionCommands; }

void return_to_editor(const CommandCall& call, const std::optional<MarkedText>& text) {
  expect_done(text.has_value());
  call.ui.post([text = text.value_or(MarkedText())](Scene& scene) { scene.composer.give_back(text); });
}

void copy_text(const CommandCall& call, const std::string& text) {
  const std::string clean = strip_controls(text);
  const ClipboardOutcome outcome = copy_with_clipboard_tool(clean);
  // Over ssh, a tool may have reached the clipboard of the wrong machine.
  if (!outcome.is_copied || is_over_ssh()) call.ui.post([clean](Scene& scene) { scene.tty.copy(clean); });
  if (outcome.is_copied) return call.say(outcome.report + '.');
  call.say(outcome.report +
           ", so the terminal was asked to put the text on its clipboard. Some terminals ignore that.");
}

}  // namespace piso::terminal
