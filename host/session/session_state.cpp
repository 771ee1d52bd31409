#include "session/session_state.hpp"

#include "base/clock.hpp"
#include "base/ids.hpp"
#include "base/json.hpp"
#include "session/entry_json.hpp"
#include "session/line_reader.hpp"
#include "session/loader.hpp"

namespace piso {
Session::State::Locked::~Locked() {
  const std::vector<std::string> notices = std::exchange(state_.notices, {});
  lock_.unlock();
  if (!state_.warn) return;
  for (const std::string& notice : notices) state_.warn(notice);
}

Session::State::State(Path path, Fd fd, bool writes, Warn on_warning)
    : file(std::move(path)),
      warn(std::move(on_warning)),
      journal(writes ? file : Path(), std::move(fd), [this](const std::string& text) { notices.push_back(text); }) {}

void Session::State::begin(SessionHeader fresh) {
  const auto notice = [this](const std::string& text) { notices.push_back(text); };
  const auto stored = journal.fd() >= 0 ? load_session(file, journal, tree, notice) : std::nullopt;
  header = stored.value_or(fresh);
  if (header.id.empty()) header.id = new_uuid();
  if (header.timestamp.empty()) header.timestamp = iso_time(now_ms());
  if (header.cwd.empty()) header.cwd = fresh.cwd;
  journal.set_header(dump_json(to_json(header)), stored.has_value());
  leaf = tree.last();
}

std::string Session::State::append(std::string_view type, const Json& fields, const MessagePtr& message,
                                   std::string id) {
  if (id.empty()) id = tree.unused_id();
  // A stale context is rebuilt now. Later, the new message would be parsed from its line and lose its address.
  if (message) current_context();

  // Entries that have no `message` field take their message's time from this one.
  const std::int64_t time = message && type != "message" ? message->timestamp : now_ms();
  std::string line = fmt::format(R"({{"type":"{}","id":"{}","parentId":{},"timestamp":"{}",)", type, id,
                                 dump_json(id_or_null(tree.id_of(leaf))), iso_time(time));
  line.append(dump_json(fields), 1);
  if (line.size() > kMaxEntryBytes) {
    notices.push_back(fmt::format("an entry of over {} MiB will be left out on resuming", kMaxEntryBytes >> 20));
  }
  append_line(std::move(line));
  if (message) context.extend(leaf, message);
  return id;
}

void Session::State::append_line(std::string line) {
  const Outline outline = skimmer.skim(line).value_or(outline_from_prefix(line));
  const bool is_message = outline.type == "message";
  leaf = tree.add(outline, leaf);
  journal.add(std::move(line));
  if (is_message || journal.has_begun()) journal.flush();
}

EntryIndex Session::State::index_of(const std::string& id) const {
  const EntryIndex index = tree.find(id);
  if (index == kNoEntry && !id.empty()) throw Error("the session has no entry {}", id);
  return index;
}

std::string Session::State::line_of(EntryIndex index) {
  const std::string line = journal.line(index);
  const std::string& id = tree[index].id;
  const std::string parent_id = tree.id_of(tree[index].parent);
  auto outline = skimmer.check(line);
  if (outline && !id.starts_with(outline->id)) outline.reset();  // The file was rewritten under us.
  if (outline && outline->id == id && outline->parent_id == parent_id) return std::string(outline->json);

  if (!outline && !std::exchange(told_of_damage, true)) {
    const std::uint32_t number = journal.line_number(index);
    notices.push_back(fmt::format("session {}: {} is damaged. The rest is kept", file.native(),
                                  number > 0 ? fmt::format("line {}", number) : "entry " + id));
  }
  Json entry = outline ? parse_entry(outline->json) : Json{{"type", "damaged"}};
  entry["id"] = id;
  entry["parentId"] = id_or_null(parent_id);
  return dump_json(entry);
}

Json Session::State::json_of(EntryIndex index) { return parse_entry(line_of(index)); }

Entry Session::State::entry_at(EntryIndex index) {
  std::string line = line_of(index);
  const Json entry = parse_entry(line);
  return {.type = string_field(entry, "type"),
          .id = tree[index].id,
          .parent_id = tree.id_of(tree[index].parent),
          .message = message_of(entry),
          .json = {std::move(line)}};
}

const SessionContext& Session::State::current_context() {
  if (context_is_stale) context.rebuild(tree, leaf, [this](EntryIndex index) { return json_of(index); });
  context_is_stale = false;
  return context;
}

}  // namespace piso
