#include "agent/conversations.hpp"

#include <algorithm>
#include <cctype>

#include "support/time.hpp"

namespace sleeptime {
namespace {

constexpr const char* kStandingKey = "default";
/// The records of release 1.0 have no version, and their paths are all absolute.
constexpr int kRecordVersion = 2;

/// A session's id comes from its file and can be any text, so one that is no safe name for a folder is hashed.
std::string key_for(const std::string& session_id) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  const bool is_usable = !session_id.empty() && session_id.size() <= 100 && session_id != kStandingKey;
  return is_usable && std::ranges::all_of(session_id, is_plain) ? session_id : digest_of(session_id);
}

bool is_same_file(const Path& one, const Path& other) {
  std::error_code absent;
  return one == other || fs::equivalent(one, other, absent);
}

}  // namespace

bool Conversation::is_session(const std::string& id) const {
  // A file whose header is damaged goes by its name, which for the standing conversation has no id in it.
  return id == session_id || (key == kStandingKey && id == file.stem());
}

std::string Conversation::project_at(std::uint64_t position) const {
  const auto later = projects.upper_bound(position);
  return projects.empty() ? "" : (later == projects.begin() ? later : std::prev(later))->second;
}

Conversation Conversations::for_session(const std::string& session_id, const Path& file) const {
  std::string key = file == agent_.standing_conversation() ? kStandingKey : key_for(session_id);
  std::optional<Conversation> known = find(key);
  if (known && key != kStandingKey && !is_same_file(known->file, file)) {
    // Several files have this id. A record whose own file is gone passes to this one.
    for (const std::string& other : all_keys()) {
      std::optional<Conversation> copy = other.starts_with(key + '-') ? find(other) : std::nullopt;
      if (copy && copy->end == 0 && copy->session_id == session_id && is_same_file(copy->file, file)) return *copy;
    }
    if (!stamp_of(known->file).empty()) {
      key = key_of_copy(key, file);
      known = find(key);
    }
  }

  const std::uint64_t size = size_or_zero(file);
  if (!known && size > 0 && has_record(key)) known = Conversation{.key = key};
  if (known && known->session_id.empty() && size > 0) known->session_id = session_id;
  if (!known || !known->is_session(session_id)) {
    remove_quietly(state_file(key));  // The standing conversation's file was deleted, and a new one begins.
    return {key, session_id, file, size, now_ms()};
  }
  // The id is used again. The watermark stays, and its time tells that all in the new file is later.
  if (size == 0) return {key, session_id, file, 0, now_ms()};
  const bool has_moved = known->file != file;
  known->file = file;
  if (has_moved || !known->start) save(*known);
  return *known;
}

std::string Conversations::key_of_copy(const std::string& key, const Path& file) const {
  return key + '-' + digest_of(files_.portable(file).native());
}

void Conversations::save(const Conversation& conversation) const {
  std::vector<Json> projects;
  for (const auto& [position, project] : conversation.projects) {
    projects.push_back({{"from", position}, {"project", project}});
  }
  const std::string file = files_.portable(conversation.file);
  write_record(record_file(conversation.key), {{"version", kRecordVersion},
                                               {"sessionId", conversation.session_id},
                                               {"file", is_text(file) ? Json(file) : piso::sdk::bytes_json(file)},
                                               {"start", conversation.start},
                                               {"startTime", conversation.start_ms},
                                               {"end", conversation.end},
                                               {"projects", projects}});
}

std::optional<Conversation> Conversations::find(const std::string& key) const {
  const Json record = read_record(record_file(key));
  if (piso::sdk::bytes_in(record["file"]).empty()) return rebuild(key);
  Conversation conversation{.key = key,
                            .session_id = record["sessionId"].string(),
                            .file = locate_file(key, record),
                            .start_ms = record["startTime"].integer(),
                            .end = position_in(record["end"])};
  if (record["version"].is_null() || !record["start"].is_null()) conversation.start = position_in(record["start"]);
  for (const Json& span : record["projects"].items()) {
    conversation.projects[position_in(span["from"])] = span["project"].string();
  }
  return conversation;
}

Path Conversations::locate_file(const std::string& key, const Json& record) const {
  if (key == kStandingKey) return agent_.standing_conversation();
  const Path stored = piso::sdk::bytes_in(record["file"]);
  Path file = record["version"].is_null() ? files_.resolve_old_path(stored) : files_.resolve(stored);
  if (!stamp_of(file).empty()) return file;
  const std::optional<Path> moved = files_.find_by_name(stored.filename());
  return moved && !has_record(key_of_copy(key, *moved)) ? *moved : file;
}

std::optional<Conversation> Conversations::rebuild(const std::string& key) const {
  if (stamp_of(folder(key)).empty()) return std::nullopt;
  const std::optional<Path> file = key == kStandingKey ? agent_.standing_conversation() : files_.find_by_id(key);
  if (!file || size_or_zero(*file) == 0) return std::nullopt;
  return Conversation{.key = key, .file = *file};
}

bool Conversations::has_record(const std::string& key) const {
  return !stamp_of(record_file(key)).empty() || !stamp_of(state_file(key)).empty();
}

bool Conversations::knows_session(const std::string& session_id) const { return has_record(key_for(session_id)); }

Strings Conversations::all_keys() const {
  Strings keys = names_in(agent_ / "conversations");
  std::ranges::sort(keys);
  return keys;
}

Progress Conversations::progress(const Conversation& conversation) const {
  const Json state = read_record(state_file(conversation.key));
  Progress progress{.session_id = conversation.session_id, .serial = state["serial"].integer()};
  if (progress.serial == 0) return progress;
  progress.watermark = {.message_id = state["reflectedThroughMessageId"].string(),
                        .position = position_in(state["position"]),
                        .time_ms = state["time"].integer(parse_iso_time(state["lastReflectionSucceededAt"].string())),
                        .provider = state["provider"].string(),
                        .bytes_read = bytes_read_at(position_in(state["offset"]))};
  progress.read_exceptions(state["except"]);
  return progress;
}

void Conversations::note_start(const std::string& key) const {
  const Json record = read_record(record_file(key));
  if (record.is_object() && record["version"].is_null()) {
    if (const std::optional<Conversation> of_old_release = find(key)) save(*of_old_release);
  }
  write_record(state_file(key), read_record(state_file(key)).with("lastReflectionStartedAt", iso_time(now_ms())),
               Durability::Crash);
}

void Conversations::note_success(const std::string& key, const Progress& progress) const {
  const Bookmark& mark = progress.watermark;
  const Json state = read_record(state_file(key))
                         .with("reflectedThroughMessageId", mark.message_id)
                         .with("position", mark.position)
                         .with("offset", offset_of(mark))
                         .with("time", mark.time_ms)
                         .with("provider", mark.provider)
                         .with("serial", progress.serial)
                         .with("except", progress.exceptions())
                         .with("lastReflectionSucceededAt", iso_time(now_ms()));
  write_record(state_file(key), state, Durability::Crash);  // The commit is the lasting record.
}

}  // namespace sleeptime
