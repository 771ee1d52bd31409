#include "session/session.hpp"

#include <unistd.h>

#include "base/clock.hpp"
#include "base/ids.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "core/message_json.hpp"
#include "session/entry_json.hpp"
#include "session/session_file.hpp"
#include "session/session_state.hpp"

namespace piso {
namespace {

/// Turns a failure to get at the file into one that says what the user can do instead.
template <typename Action>
auto with_hint(Action action) {
  try {
    return action();
  } catch (const SessionBusy&) {
    throw;
  } catch (const Error& error) {
    throw Error("{} (--no-session runs without saving)", error.what());
  }
}

void prepare_session_folder(const Path& folder) {
  make_directories(folder, 0700);
  if (access(folder.c_str(), W_OK | X_OK) != 0) throw_errno("cannot save sessions in {}", folder.native());
}

SessionHeader header_for_this_folder() {
  std::error_code ignored;
  return {.cwd = fs::current_path(ignored)};
}

}  // namespace

Session::Session(std::unique_ptr<State> state) : state_(std::move(state)) {}

Session::~Session() {
  const State::Locked state(*state_);
  if (state->journal.unsaved() > 0) state->journal.flush();
  if (const std::size_t lost = state->journal.unsaved(); lost > 0) {
    state->notices.push_back(fmt::format("the last {} entries could not be saved in {}", lost, file().native()));
  }
}

std::shared_ptr<Session> Session::begin(std::unique_ptr<State> state, SessionHeader fresh) {
  State::Locked(*state.get())->begin(std::move(fresh));
  return std::shared_ptr<Session>(new Session(std::move(state)));
}

std::shared_ptr<Session> Session::in_memory(SessionHeader header) {
  return begin(std::make_unique<State>(Path(), Fd(), false, nullptr), std::move(header));
}

std::shared_ptr<Session> Session::create_in(const Path& folder, SessionHeader header, Warn warn) {
  if (header.id.empty()) header.id = new_uuid();
  if (header.timestamp.empty()) header.timestamp = iso_time(now_ms());
  const Path file = folder / file_name_for(header);
  return create_at(file, std::move(header), std::move(warn));
}

std::shared_ptr<Session> Session::create_at(const Path& file, SessionHeader header, Warn warn) {
  const Path path = fs::absolute(file);
  Fd fd = with_hint([&] {
    if (access(path.c_str(), F_OK) == 0) return open_for_writing(path, warn);
    prepare_session_folder(path.parent_path());
    return Fd();
  });
  return begin(std::make_unique<State>(path, std::move(fd), true, std::move(warn)), std::move(header));
}

std::shared_ptr<Session> Session::open(const Path& file, Warn warn) {
  if (access(file.c_str(), F_OK) != 0) throw_errno("cannot open the session {}", file.native());
  return create_at(file, header_for_this_folder(), std::move(warn));
}

std::shared_ptr<Session> Session::view(const Path& file, Warn warn) {
  Fd fd = open_for_reading(file);
  return begin(std::make_unique<State>(fs::absolute(file), std::move(fd), false, std::move(warn)),
               header_for_this_folder());
}

std::shared_ptr<Session> Session::fork(const std::string& leaf_id, const Path& folder, const Path& cwd,
                                       const std::string& id) const {
  const SessionHeader fresh{.id = id, .cwd = cwd, .parent_session = file()};
  auto copy = folder.empty() ? in_memory(fresh) : create_in(folder, fresh, state_->warn);
  const State::Locked to(*copy->state_);
  const State::Locked from(*state_);
  for (const EntryIndex index : from->tree.path_to(from->index_of(leaf_id))) to->append_line(from->line_of(index));
  // A label may have been set or cleared on another branch.
  for (const auto& [target, label] : from->tree.labels()) {
    const auto copied = to->tree.labels().find(target);
    if (to->tree.find(target) == kNoEntry || label == (copied == to->tree.labels().end() ? "" : copied->second)) {
      continue;
    }
    to->append("label", {{"targetId", target}, {"label", label}});
  }
  return copy;
}

const SessionHeader& Session::header() const { return state_->header; }
const Path& Session::file() const { return state_->file; }

std::string Session::append_message(const MessagePtr& message) {
  Json json = to_json(*message);
  if (message->as<CustomMessage>()) {
    json.erase("role");
    json.erase("timestamp");
    return State::Locked(*state_)->append("custom_message", json, message);
  }
  Json fields;
  fields["message"] = std::move(json);
  return State::Locked(*state_)->append("message", fields, message);
}

std::string Session::append_model_change(const std::string& provider, const std::string& model_id) {
  return State::Locked(*state_)->append("model_change", {{"provider", provider}, {"modelId", model_id}});
}

std::string Session::append_thinking_level(ThinkingLevel level) {
  return State::Locked(*state_)->append("thinking_level_change", {{"thinkingLevel", name_of(level)}});
}

std::string Session::append_compaction(const CompactionResult& compaction, bool from_plugin) {
  const State::Locked state(*state_);
  // A compaction that keeps nothing names itself as the first kept entry.
  const std::string id = state->tree.unused_id();
  const std::string& first_kept = compaction.first_kept_entry_id;
  Json fields{{"summary", compaction.summary},
              {"firstKeptEntryId", first_kept.empty() ? id : first_kept},
              {"tokensBefore", compaction.tokens_before}};
  set_if_any(fields, "details", compaction.details);
  if (compaction.usage) fields["usage"] = to_json(*compaction.usage);
  fields["fromHook"] = from_plugin;
  state->context_is_stale = true;
  return state->append("compaction", fields, nullptr, id);
}

std::string Session::append_branch_summary(const BranchSummary& summary, const std::optional<Usage>& usage) {
  Json fields{{"fromId", summary.from_id.empty() ? "root" : summary.from_id}, {"summary", summary.summary}};
  if (usage) fields["usage"] = to_json(*usage);
  const State::Locked state(*state_);
  state->context_is_stale = true;
  return state->append("branch_summary", fields);
}

std::string Session::append_custom(const std::string& custom_type, const RawJson& data) {
  Json fields{{"customType", custom_type}};
  set_if_any(fields, "data", data);
  return State::Locked(*state_)->append("custom", fields);
}

std::string Session::append_usage(const std::string& kind, const ModelInfo& model, const Usage& usage) {
  return State::Locked(*state_)->append(
      "usage", {{"kind", kind}, {"provider", model.provider}, {"model", model.id}, {"usage", to_json(usage)}});
}

std::string Session::append_label(const std::string& target_id, const std::string& label) {
  const State::Locked state(*state_);
  Json fields{{"targetId", state->tree.id_of(state->index_of(target_id))}};
  set_if_any(fields, "label", label);
  return state->append("label", fields);
}

std::string Session::append_name(const std::string& name) {
  const std::string flat = replace_all(replace_all(name, "\r", ""), "\n", " ");
  return State::Locked(*state_)->append("session_info", {{"name", trim(flat)}});
}

void Session::sync() { State::Locked(*state_)->journal.sync(); }

std::size_t Session::unsaved() const { return State::Locked(*state_)->journal.unsaved(); }

std::string Session::leaf_id() const {
  const State::Locked state(*state_);
  return state->tree.id_of(state->leaf);
}

void Session::move_leaf(const std::string& entry_id) {
  const State::Locked state(*state_);
  state->leaf = state->index_of(entry_id);
  state->context_is_stale = true;
}

std::vector<ContextItem> Session::context() const {
  const State::Locked state(*state_);
  const SessionContext& context = state->current_context();
  std::vector<ContextItem> items;
  items.reserve(context.messages().size());
  for (const MessagePtr& message : context.messages()) {
    items.push_back({state->tree[context.entry_of(items.size())].id, message});
  }
  return items;
}

Messages Session::messages() const { return State::Locked(*state_)->current_context().messages(); }

std::string Session::name() const { return State::Locked(*state_)->tree.name(); }

std::optional<std::pair<std::string, std::string>> Session::last_model() const {
  const State::Locked state(*state_);
  const EntryIndex index = state->tree.nearest(state->leaf, EntryKind::ModelChange, EntryKind::Reply);
  if (index == kNoEntry) return std::nullopt;
  const Json entry = state->json_of(index);
  const bool is_reply = state->tree[index].kind == EntryKind::Reply;
  const Json& holder = is_reply ? field(entry, "message") : entry;
  std::string model = string_field(holder, is_reply ? "model" : "modelId");
  if (model.empty()) return std::nullopt;
  return std::pair(string_field(holder, "provider"), std::move(model));
}

std::optional<ThinkingLevel> Session::last_thinking_level() const {
  const State::Locked state(*state_);
  const EntryIndex index = state->tree.nearest(state->leaf, EntryKind::ThinkingLevelChange);
  if (index == kNoEntry) return std::nullopt;
  return find_thinking_level(string_field(state->json_of(index), "thinkingLevel"));
}

std::string Session::label_of(const std::string& entry_id) const {
  const State::Locked state(*state_);
  const auto found = state->tree.labels().find(entry_id);
  return found == state->tree.labels().end() ? std::string() : found->second;
}

std::optional<Entry> Session::entry(const std::string& id) const {
  const State::Locked state(*state_);
  const EntryIndex index = state->tree.find(id);
  if (index == kNoEntry) return std::nullopt;
  return state->entry_at(index);
}

std::vector<Entry> Session::entries(const std::string& after_id) const {
  const State::Locked state(*state_);
  std::vector<Entry> entries;
  const EntryIndex first = after_id.empty() ? 0 : state->index_of(after_id) + 1;
  for (EntryIndex index = first; index < state->tree.size(); ++index) entries.push_back(state->entry_at(index));
  return entries;
}

std::vector<Entry> Session::branch(const std::string& leaf_id) const {
  const State::Locked state(*state_);
  std::vector<Entry> entries;
  for (const EntryIndex index : state->tree.path_to(state->index_of(leaf_id))) {
    entries.push_back(state->entry_at(index));
  }
  return entries;
}

std::vector<Entry> Session::custom_entries(const std::string& custom_type) const {
  const State::Locked state(*state_);
  std::vector<Entry> entries;
  for (const EntryIndex index : state->tree.path_to(state->leaf)) {
    if (state->tree[index].kind != EntryKind::Custom) continue;
    if (custom_type.empty() || state->tree.custom_type_of(index) == custom_type) {
      entries.push_back(state->entry_at(index));
    }
  }
  return entries;
}

SessionStats stats_of(const Session& session) {
  const Session::State::Locked state(*session.state_);
  for (; state->entries_in_stats < state->tree.size(); ++state->entries_in_stats) {
    state->skimmer.add_to(state->stats, state->journal.line(state->entries_in_stats));
  }
  return state->stats;
}

}  // namespace piso
