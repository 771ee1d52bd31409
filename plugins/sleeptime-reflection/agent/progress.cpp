#include "agent/progress.hpp"

#include <algorithm>

namespace sleeptime {
namespace {

Json bookmark_json(const Bookmark& bookmark) {
  return {{"id", bookmark.message_id},
          {"position", bookmark.position},
          {"time", bookmark.time_ms},
          {"provider", bookmark.provider},
          {"read", bookmark.bytes_read}};
}

Bookmark bookmark_in(const Json& json) {
  return {.message_id = json["id"].string(),
          .position = position_in(json["position"]),
          .time_ms = json["time"].integer(),
          .provider = json["provider"].string(),
          .bytes_read = position_in(json["read"])};
}

auto find_aside(auto& aside, std::uint64_t end) {
  return std::ranges::find(aside, end, [](const Progress::Aside& entry) { return entry.bookmark.end; });
}

}  // namespace

Bookmark Bookmark::of(const Utterance& said, std::size_t bytes_read) {
  return {said.id, said.position, said.end, said.time_ms, said.provider, bytes_read};
}

std::optional<std::size_t> Progress::unread_from(const Utterance& said) const {
  if (const auto entry = find_aside(aside, said.end); entry != aside.end()) return entry->bookmark.bytes_read;
  const auto own = provider_watermarks.find(said.provider);
  const Bookmark& mark = own == provider_watermarks.end() ? watermark : own->second;
  if (said.end > mark.end) return 0;
  if (said.end == mark.end && mark.bytes_read != Bookmark::kWhole) return mark.bytes_read;
  return std::nullopt;
}

bool Progress::is_refused(const Utterance& said) const {
  const auto entry = find_aside(aside, said.end);
  return entry != aside.end() && entry->is_refused;
}

void Progress::note_read(const Bookmark& bookmark) {
  ++serial;
  if (const auto entry = find_aside(aside, bookmark.end); entry != aside.end()) {
    entry->bookmark = bookmark;
    if (bookmark.bytes_read == Bookmark::kWhole) aside.erase(entry);
  } else if (bookmark.end < watermark.end) {
    provider_watermarks[bookmark.provider] = bookmark;
  } else {
    watermark = bookmark;
    provider_watermarks.erase(bookmark.provider);
  }
}

void Progress::put_aside(const Bookmark& bookmark, bool is_refused) {
  Bookmark passed = bookmark;
  passed.bytes_read = Bookmark::kWhole;
  note_read(passed);
  aside.push_back({bookmark, is_refused});
}

void Progress::leave_behind(const Bookmark& bookmark) {
  if (find_aside(aside, bookmark.end) == aside.end()) provider_watermarks.try_emplace(bookmark.provider, bookmark);
}

void Progress::note_damage(std::uint64_t position) {
  if (position < damage_counted_to) return;
  ++damaged_lines;
  damage_counted_to = position + 1;
}

Json Progress::exceptions() const {
  std::vector<Json> behind;
  for (const auto& [provider, bookmark] : provider_watermarks)
    behind.push_back(bookmark_json(bookmark).with("for", provider));
  std::vector<Json> single;
  for (const Aside& entry : aside) single.push_back(bookmark_json(entry.bookmark).with("refused", entry.is_refused));

  Json json;
  if (!behind.empty()) json = json.with("providers", behind);
  if (!single.empty()) json = json.with("aside", single);
  if (damaged_lines > 0) json = json.with("damaged", {{"lines", damaged_lines}, {"before", damage_counted_to}});
  return json;
}

void Progress::read_exceptions(const Json& json) {
  for (const Json& bookmark : json["providers"].items())
    provider_watermarks[bookmark["for"].string()] = bookmark_in(bookmark);
  for (const Json& entry : json["aside"].items()) aside.push_back({bookmark_in(entry), entry["refused"].boolean()});
  damaged_lines = json["damaged"]["lines"].integer();
  damage_counted_to = position_in(json["damaged"]["before"]);
}

std::uint64_t position_in(const Json& json) {
  return static_cast<std::uint64_t>(std::max<std::int64_t>(json.integer(), 0));
}

}  // namespace sleeptime
