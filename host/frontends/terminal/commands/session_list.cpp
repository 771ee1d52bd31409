// The list of /resume and --resume, with its keys that sort, filter, rename and delete.
#include <algorithm>

#include <fmt/core.h>

#include "base/text.hpp"
#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {
namespace {

std::string title_of(const SessionSummary& session) {
  return one_line(session.name.empty() ? session.first_prompt : session.name, 200);
}

struct SessionList {
  std::vector<SessionSummary> all;
  std::vector<SessionSummary> shown;
  bool is_everywhere = false;
  bool shows_paths = false;
  bool is_by_title = false;
  bool is_named_only = false;

  void fill(Choices& choices) {
    shown = all;
    if (is_named_only) std::erase_if(shown, [](const SessionSummary& session) { return session.name.empty(); });
    if (is_by_title) {
      std::ranges::stable_sort(shown, {}, [](const SessionSummary& one) { return to_lower(title_of(one)); });
    }
    choices.title = fmt::format("Sessions of {}{}{}", is_everywhere ? "all folders" : "this folder",
                                is_named_only ? ", with a name" : "", is_by_title ? ", by title" : "");
    choices.items.clear();
    for (const SessionSummary& session : shown) choices.items.push_back({title_of(session), detail_of(session)});
  }

  std::string detail_of(const SessionSummary& session) const {
    if (shows_paths) return short_path(session.file);
    return fmt::format("{} · {}{}", short_age(Millis(now_ms() - session.modified_ms)),
                       plural(session.message_count, "message"),
                       is_everywhere ? " · " + session.cwd.filename().string() : "");
  }
};

bool is_current(const CommandCall& call, const SessionSummary& session) {
  return call.runtime.session()->file() == session.file;
}

void rename_session(const CommandCall& call, const SessionSummary& session) {
  const auto name = call.ui.edit("The session's name", session.name, call.stop);
  if (!name) return;
  if (is_current(call, session)) return call.runtime.set_session_name(*name);
  Session::open(session.file, call.runtime.warn())->append_name(*name);
}

void delete_session(const CommandCall& call, const SessionSummary& session) {
  if (is_current(call, session)) throw Error("the session that is open cannot be deleted");
  const std::string question = "Delete this session for good?\n" + title_of(session);
  if (call.ui.select(question, {"Keep it", "Delete it"}, call.stop) != "Delete it") return;
  const auto locked = Session::open(session.file, [](const std::string&) {});  // Throws if a piso is writing it.
  fs::remove(session.file);
  call.say("Deleted " + short_path(session.file));
}

std::vector<ListAction> session_actions(const std::shared_ptr<SessionList>& list) {
  const auto toggle = [list](bool SessionList::* flag) {
    return [list, flag](Choices& choices) {
      (*list).*flag = !((*list).*flag);
      list->fill(choices);
    };
  };
  return {{.id = "app.session.toggleScope",
           .effect = list->is_everywhere ? "this folder" : "all folders",
           .needs_item = false},
          {"app.session.rename", "renames"},
          {"app.session.delete", "deletes"},
          {"app.session.deleteNoninvasive", ""},
          {"app.session.toggleSort", "order", toggle(&SessionList::is_by_title)},
          {"app.session.toggleNamedFilter", "named only", toggle(&SessionList::is_named_only)},
          {"app.session.togglePath", "paths", toggle(&SessionList::shows_paths)}};
}

}  // namespace

std::optional<Path> pick_session(const CommandCall& call) {
  const auto list = std::make_shared<SessionList>();
  for (Choice last;;) {
    list->all = call.runtime.session_store().list(list->is_everywhere ? Path() : call.runtime.workspace().cwd);
    Choices choices{.selected = last.index, .actions = session_actions(list), .query = last.query};
    list->fill(choices);
    const std::optional<Choice> choice = call.ui.pick(std::move(choices), call.stop);
    if (!choice) return std::nullopt;
    if (choice->action.empty()) return list->shown[choice->index].file;
    last = *choice;
    try {
      if (last.action == "app.session.toggleScope") {
        list->is_everywhere = !list->is_everywhere;
        last.index = 0;
      } else if (last.action == "app.session.rename") {
        rename_session(call, list->shown[last.index]);
      } else if (last.action == "app.session.delete" || last.query.empty()) {
        delete_session(call, list->shown[last.index]);
      }
    } catch (const std::runtime_error& error) {
      call.ui.notify(error.what(), Severity::Error);
    }
  }
}

}  // namespace piso::terminal
