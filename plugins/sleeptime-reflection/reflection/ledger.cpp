#include "reflection/ledger.hpp"

#include <algorithm>

#include "agent/project.hpp"
#include "memory/store.hpp"
#include "reflection/locate.hpp"

namespace sleeptime {
namespace {

Json tally_json(const Tally& tally) {
  std::vector<Json::Member> waiting;
  for (const auto& [provider, count] : tally.waiting) waiting.emplace_back(provider, count);
  return {{"waiting", Json::object(waiting)}, {"refused", tally.refused}, {"damagedLines", tally.damaged_lines}};
}

Tally tally_in(const Json& json) {
  Tally tally{{}, json["refused"].integer(), json["damagedLines"].integer()};
  for (const auto& [provider, count] : json["waiting"].members()) tally.waiting[provider] = count.integer();
  return tally;
}

/// Where the plugin began to follow a session: at its first entry of its own, but after what a fork has copied.
std::uint64_t find_start(const Host& host, const Path& file) {
  std::uint64_t position = 0;
  std::uint64_t after_copies = 0;
  std::optional<std::uint64_t> own_entry;
  for (piso::sdk::SessionSlice slice; !slice.at_end;) {
    slice = host.session().read(file.native(), slice.next);
    const bool is_fork = !slice.header["parentSession"].string().empty();
    for (const auto& [entry, end] : slice.items) {
      if (is_fork && entry["timestamp"].string() < slice.header["timestamp"].string()) after_copies = end;
      if (!own_entry && entry["customType"] == "sleeptime") own_entry = position;
      position = end;
    }
  }
  return std::max(after_copies, own_entry.value_or(0));
}

/// Fills in from the session file what was lost with the record.
void complete_record(const Host& host, const Agent& agent, Conversation& conversation) {
  const Json header = host.session().read(conversation.file.native(), 0, 1).header;
  if (conversation.session_id.empty()) conversation.session_id = header["id"].string();
  if (conversation.projects.empty()) conversation.projects[0] = find_project(agent, header["cwd"].string()).key;
  conversation.start = find_start(host, conversation.file);
}

}  // namespace

std::int64_t Tally::waiting_within(const Reach& reach) const {
  std::int64_t sum = reach.includes_refused ? refused : 0;
  for (const auto& [provider, count] : waiting) {
    if (reach.covers(provider)) sum += count;
  }
  return sum;
}

Ledger::Ledger(const Host& host, const Agent& agent, const Strings& keys)
    : host_(host), agent_(agent), conversations_(agent), read_outline_(session_reader(host, Detail::Outline)) {
  const CommittedWatermarks committed(open_memory(agent));
  const Path cache_file = agent / "tallies.json";
  std::map<std::string, Json> cache;
  for (const auto& [key, tally] : read_record(cache_file).members()) cache[key] = tally;
  const std::map<std::string, Json> earlier_cache = cache;

  for (const std::string& key : keys) {
    Account account{{.key = key}};
    try {
      const std::optional<Conversation> conversation = conversations_.find(key);
      if (!conversation && !conversations_.has_record(key)) continue;
      if (!conversation) fail("its record is damaged, and its session file was not found");
      account.conversation = *conversation;
      open(account, committed, cache[key]);
    } catch (const piso::sdk::Error& error) {
      account.problem = one_line(error.what(), 400);
    }
    accounts_.emplace(key, std::move(account));
  }

  if (cache == earlier_cache) return;
  std::vector<Json::Member> members;
  for (const auto& [key, tally] : cache) members.emplace_back(key, tally);
  try {
    write_file(cache_file, Json::object(members).text(), Durability::Crash);
  } catch (const piso::sdk::Error& error) {
    host.log(error.what());  // They are counted again the next time.
  }
}

void Ledger::open(Account& account, const CommittedWatermarks& committed, Json& cached) const {
  Conversation& conversation = account.conversation;
  std::error_code error;
  account.is_deleted = fs::status(conversation.file, error).type() == fs::file_type::not_found;
  if (account.is_deleted) return;
  const std::string stamp = stamp_of(conversation.file);
  if (stamp.empty()) fail("its session file cannot be reached: {}", error.message());
  if (stamp.starts_with("0 ")) fail("its session file is empty");

  if (!conversation.start) complete_record(host_, agent_, conversation);
  account.progress = latest_progress(conversation, committed);
  const std::string basis = fmt::format("{} {} {} {}", stamp, account.progress.serial,
                                        account.progress.watermark.position, *conversation.start);
  if (cached["basis"].string() != basis) {
    const std::string id = host_.session().read(conversation.file.native(), 0, 1).header["id"].string();
    if (!conversation.is_session(id)) {
      account.is_deleted = conversations_.knows_session(id);  // Its file was emptied and used again.
      if (account.is_deleted) return;
      fail("its file holds another session now, or has lost its first line");
    }
    cached = tally_json(count(account)).with("basis", basis);
  }
  account.tally = tally_in(cached);
}

Progress Ledger::latest_progress(const Conversation& conversation, const CommittedWatermarks& committed) const {
  Progress progress = conversations_.progress(conversation);
  const std::span<const Progress> all = committed.of(conversation);
  const std::span later(
      all.begin(), std::ranges::find_if(all, [&](const Progress& other) { return other.serial <= progress.serial; }));
  if (later.empty()) return progress;

  // A copy of this agent dir may have gone on with the same session in its own way, and synced its commits.
  if (const Progress* own = first_that_fits(read_outline_, conversation.file, later)) progress = *own;
  progress.session_id = conversation.session_id;
  progress.serial = later.front().serial;
  return progress;
}

Tally Ledger::count(const Account& account) const {
  Tally tally;
  Cursor cursor(read_outline_, account.conversation, account.progress, {});
  tally.refused = std::ranges::count(cursor.progress().aside, true, &Progress::Aside::is_refused);
  for (; !cursor.at_end(); cursor.read_to(Bookmark::kWhole)) ++tally.waiting[cursor.front().provider];
  tally.damaged_lines = cursor.progress().damaged_lines + (cursor.has_torn_line() ? 1 : 0);
  return tally;
}

Tally Ledger::total() const {
  Tally total;
  for (const auto& [key, account] : accounts_) {
    for (const auto& [provider, count] : account.tally.waiting) total.waiting[provider] += count;
    total.refused += account.tally.refused;
    total.damaged_lines += account.tally.damaged_lines;
  }
  return total;
}

Strings Ledger::skipped() const {
  Strings reasons;
  for (const auto& [key, account] : accounts_) {
    if (!account.problem.empty()) reasons.push_back(fmt::format("session {} cannot be read: {}", key, account.problem));
    if (account.tally.refused > 0) {
      reasons.push_back(
          fmt::format("{} of session {} set aside, which the model kept refusing; `piso reflect --retry` tries again",
                      counted(account.tally.refused, "message", "messages"), key));
    }
    if (account.tally.damaged_lines > 0) {
      reasons.push_back(
          fmt::format("{} in session {}", counted(account.tally.damaged_lines, "damaged line", "damaged lines"), key));
    }
  }
  return reasons;
}

Backlog Ledger::backlog(const Reach& reach, const std::set<std::string>& first) const {
  Backlog backlog;
  for (const auto& [key, account] : accounts_) {
    if (account.tally.waiting_within(reach) == 0) continue;
    backlog.add(Cursor(session_reader(host_), account.conversation, account.progress, reach), first.contains(key));
  }
  return backlog;
}

void Ledger::record(const Payload& payload) {
  for (const auto& [key, progress] : payload.watermarks) {
    conversations_.note_success(key, progress);
    accounts_.at(key).progress = progress;
  }
}

}  // namespace sleeptime
