#include "agent/conversations.hpp"

#include <algorithm>
#include <cctype>

#include "support/time.hpp"

namespace sleeptime {
namespace {

std::uint64_t position_in(const Json& json) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(json.integer(), 0));
}

/// In order, which for session ids is that of time.
Strings names_in(const Path& folder) {
  Strings names;
  for (const Path& entry : entries_of(folder)) names.push_back(entry.filename());
  std::ranges::sort(names);
  return names;
}

/// A session's id is whatever its file says.
std::string key_for(const std::string& session_id) {
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  const bool is_usable = !session_id.empty() && session_id.size() <= 100 && session_id != "default";
  return is_usable && std::ranges::all_of(session_id, is_plain) ? session_id : digest_of(session_id);
}

}  // namespace

std::string Conversation::project_at(std::uint64_t position) const {
  const auto later = projects.upper_bound(position);
  return projects.empty() ? "" : (later == projects.begin() ? later : std::prev(later))->second;
}

Strings Marks::keys() const { return names_in(folder_); }

void Marks::remove_if_older(const std::string& key, fs::file_time_type time) const {
  std::error_code absent;
  if (fs::last_write_time(folder_ / key, absent) < time) remove_quietly(folder_ / key);
}

Conversation Conversations::for_session(const std::string& session_id, const Path& file) const {
  std::string key = file == agent_.standing_conversation() ? "default" : key_for(session_id);
  std::optional<Conversation> known = find(key);
  std::error_code absent;
  const bool is_copy = known && fs::exists(known->file, absent) && !fs::equivalent(known->file, file, absent);
  if (is_copy) known = find(key += '-' + digest_of(file.native()));
  if (!known || known->session_id != session_id) {
    remove_quietly(state_file(key));  // The standing conversation's file was deleted, and a new one begins.
    return {key, session_id, file, size_or_zero(file)};
  }
  if (std::exchange(known->file, file) != file) save(*known);
  return *known;
}

void Conversations::save(const Conversation& conversation) const {
  std::vector<Json> projects;
  for (const auto& [position, project] : conversation.projects) {
    projects.push_back({{"from", position}, {"project", project}});
  }
  write_record(folder(conversation.key) / "conversation.json", {{"sessionId", conversation.session_id},
                                                                {"file", conversation.file.native()},
                                                                {"start", conversation.start},
                                                                {"end", conversation.end},
                                                                {"projects", projects}});
}

std::optional<Conversation> Conversations::find(const std::string& key) const {
  const Json json = read_record(folder(key) / "conversation.json");
  if (!json["file"].is_string()) return std::nullopt;
  Conversation conversation{key, json["sessionId"].string(), json["file"].string(), position_in(json["start"]),
                            position_in(json["end"])};
  for (const Json& span : json["projects"].items()) {
    conversation.projects[position_in(span["from"])] = span["project"].string();
  }
  return conversation;
}

Strings Conversations::all_keys() const { return names_in(agent_ / "conversations"); }

Watermark Conversations::watermark(const std::string& key) const {
  const Json state = read_record(state_file(key));
  return {state["serial"].integer(), position_in(state["position"]), position_in(state["offset"]),
          state["reflectedThroughMessageId"].string()};
}

void Conversations::note_start(const std::string& key) const {
  write_record(state_file(key), read_record(state_file(key)).with("lastReflectionStartedAt", iso_time(now_ms())),
               Durability::Crash);
}

void Conversations::note_success(const std::string& key, const Watermark& watermark) const {
  const Json state = read_record(state_file(key))
                         .with("reflectedThroughMessageId", watermark.message_id)
                         .with("position", watermark.position)
                         .with("offset", watermark.offset)
                         .with("serial", watermark.serial)
                         .with("lastReflectionSucceededAt", iso_time(now_ms()));
  write_record(state_file(key), state, Durability::Crash);  // The commit is the lasting record.
}

}  // namespace sleeptime
