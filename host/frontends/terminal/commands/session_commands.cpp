#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/commands/tree_rows.hpp"
#include "frontends/terminal/scene.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {
namespace {

void expect_done(bool done) {
  if (!done) throw Error("a plugin cancelled it");
}

void return_to_editor(const CommandCall& call, const std::optional<MarkedText>& text) {
  expect_done(text.has_value());
  call.ui.post([text = text.value_or(MarkedText())](Scene& scene) { scene.composer.give_back(text); });
}

void resume_session(const CommandCall& call) {
  if (const std::optional<Path> file = pick_session(call)) expect_done(call.runtime.switch_session(*file));
}

void walk_tree(const CommandCall& call) {
  TreeRows rows = tree_rows(*call.runtime.session());
  if (rows.items.empty()) throw Error("the session is empty");
  const auto place = call.ui.pick({"Go on from", std::move(rows.items), rows.current}, call.stop);
  if (!place) return;

  std::optional<std::string> focus;
  if (place->index != rows.current) {
    const auto summary = call.ui.pick(
        {"What of the branch that you leave?", {{"No summary"}, {"Summarize it"}, {"Summarize it, with a focus"}}},
        call.stop);
    if (!summary) return;
    if (summary->index > 0) focus = summary->index == 1 ? "" : call.ui.input("The summary's focus", "", call.stop);
    if (summary->index > 0 && !focus) return;
  }
  return_to_editor(call, call.runtime.navigate(rows.entry_ids[place->index], focus));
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
    call.ui.post([text = strip_controls(text_of(reply->content))](Scene& scene) { scene.console.copy(text); });
    return call.say("The last reply was sent to the terminal's clipboard.");
  }
  throw Error("there is no reply to copy");
}

constexpr BuiltinCommand kSessionCommands[] = {
    {"resume", "", resume_session},
    {"tree", "", walk_tree},
    {"fork", "", fork_session},
    {"name", "", name_session},
    {"copy", "Copy the last reply", copy_reply},
};

}  // namespace

std::span<const BuiltinCommand> session_commands() { return kSessionCommands; }

std::optional<Path> pick_session(const CommandCall& call) {
  for (bool everywhere = false;; everywhere = !everywhere) {
    const auto sessions = call.runtime.session_store().list(everywhere ? Path() : call.runtime.workspace().cwd);
    Choices choices{.title = everywhere ? "Sessions of all folders" : "Sessions of this folder",
                    .other_key = "tab",
                    .other_hint = everywhere ? "Tab: this folder" : "Tab: all folders"};
    for (const SessionSummary& session : sessions) {
      choices.items.push_back({one_line(session.name.empty() ? session.first_prompt : session.name, 200),
                               fmt::format("{} · {}{}", short_age(Millis(now_ms() - session.modified_ms)),
                                           plural(session.message_count, "message"),
                                           everywhere ? " · " + session.cwd.filename().string() : "")});
    }
    const std::optional<Choice> choice = call.ui.pick(std::move(choices), call.stop);
    if (!choice) return std::nullopt;
    if (!choice->by_other_key) return sessions[choice->index].file;
  }
}

}  // namespace piso::terminal
