#include "session/session_memory.hpp"

#include "memory/prompt.hpp"

namespace sleeptime {
namespace {

constexpr const char* kEntryType = "sleeptime";

Json last_entry(const Host& host) {
  const std::vector<Json> entries = host.session().custom_entries(kEntryType);
  return entries.empty() ? Json() : entries.back()["data"];
}

}  // namespace

std::optional<std::string> SessionMemory::agent_of(const Host& host) {
  return last_entry(host)["agent"].optional_string();
}

SessionMemory::SessionMemory(Host host, Agent agent, Project project)
    : host_(host), agent_(std::move(agent)), project_(std::move(project)) {}

void SessionMemory::restore() {
  const Json entry = last_entry(host_);
  revisions_ = {entry["prompt"].string(), entry["told"].string(), entry["skills"].string()};
  recorded_ = revisions_;
  try {
    if (!entry.is_null()) {
      for (const CommitId& id : {revisions_.told, revisions_.skills}) load_snapshot(agent_, id);
      return show_prompt();
    }
  } catch (const piso::sdk::Error& error) {
    host_.log(fmt::format("the session's revision of memory is gone: {}", error.what()));
  }
  const CommitId head = peek_head(agent_);
  recorded_.reset();
  revisions_ = {head, head, head};
  show_prompt();
}

void SessionMemory::show_prompt() const {
  if (revisions_.prompt.empty()) return host_.session().set_prompt_section("memory", "");
  const Snapshot snapshot = load_snapshot(agent_, revisions_.prompt);
  for (const std::string& problem : snapshot.problems) host_.ui().warn("memory: " + problem);
  host_.session().set_prompt_section(
      "memory",
      fmt::format(
          "Your memory of earlier sessions follows. It is a copy of {}, where you can read the files that are only "
          "listed. What the user says now outranks it. Notes on this project belong in projects/{}/notes.md.\n{}",
          agent_.memory().string(), project_.key, trim(render_memory(snapshot, project_.folders))));
}

void SessionMemory::send_update() {
  const CommitId head = peek_head(agent_);
  if (!head.empty() && head != revisions_.told) {
    // Until the first request is recorded, there is no prefix to keep.
    if (!recorded_ || revisions_.told.empty()) return move_to_latest();
    const std::string update =
        render_update(load_snapshot(agent_, revisions_.told), load_snapshot(agent_, head), project_.folders);
    if (!update.empty()) host_.session().send_message({.type = "memory_update", .text = update, .display = false});
    revisions_.told = head;
  }
  record();
}

void SessionMemory::move_to_latest() {
  revisions_.prompt = peek_head(agent_);
  revisions_.told = revisions_.prompt;
  if (revisions_.skills.empty()) revisions_.skills = revisions_.prompt;
  show_prompt();
  record();
}

void SessionMemory::record() {
  if (recorded_ == revisions_) return;
  host_.session().append_entry(kEntryType, {{"agent", agent_.id()},
                                            {"prompt", revisions_.prompt},
                                            {"told", revisions_.told},
                                            {"skills", revisions_.skills}});
  recorded_ = revisions_;
}

Path SessionMemory::skills_folder() const {
  if (revisions_.skills.empty()) return {};
  const Snapshot snapshot = load_snapshot(agent_, revisions_.skills);
  return snapshot.skills.empty() ? Path() : export_skills(agent_, revisions_.skills, snapshot);
}

}  // namespace sleeptime
