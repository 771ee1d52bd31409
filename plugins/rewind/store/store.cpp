#include "store/store.hpp"

#include <algorithm>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>
#include <piso/json.hpp>
#include <piso/text.hpp>
#include <sys/file.h>

namespace rewinding {
namespace {

using piso::sdk::Error;
using Clock = std::chrono::system_clock;

std::int64_t milliseconds_at(Clock::time_point time) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(time.time_since_epoch()).count();
}

int open_lock_file(const Path& folder) { return open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600); }

int lock_store(const Path& folder, const std::stop_token& stop) {
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::owner_all);  // It holds copies of private files.
  const Descriptor lock(open_lock_file(folder));
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) fail("lock", folder);
    if (stop.stop_requested()) throw Error("another piso is using the records of this project");
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return fcntl(lock.get(), F_DUPFD_CLOEXEC, 0);
}

}  // namespace

Path StoreOptions::folder() const {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a, which unlike std::hash is the same in every build.
  for (const unsigned char byte : project.native()) hash = (hash ^ byte) * 0x100000001b3;
  const std::string name = project.filename();
  return agent_dir / "piso/rewind" / fmt::format("{}-{:016x}", piso::sdk::utf8_head(name, 100), hash);
}

Store::Store(StoreOptions options, std::stop_token stop)
    : options_(std::move(options)),
      stop_(std::move(stop)),
      lock_(lock_store(options_.folder(), stop_)),
      objects_(options_.folder()),
      history_(read_history(options_.history_file())) {}

Record Store::add_record(const std::optional<ObjectId>& target) {
  const std::vector<Path> excluded{options_.agent_dir, options_.session_file, options_.session_file.parent_path()};
  Record record = record_files(
      objects_, {options_.project, excluded, options_.max_file_bytes, options_.max_store_bytes, target, stop_});
  history_.records[record.id] = milliseconds_at(Clock::now());
  history_.estimated_bytes += record.bytes_read;
  return record;
}

Record Store::record() {
  const bool is_first = history_.records.empty();
  Record record = add_record({});
  // The extra day makes one pruning do for many records.
  const std::int64_t overdue = milliseconds_at(Clock::now() - options_.keep - std::chrono::days(1));
  const bool has_overdue = std::ranges::any_of(history_.records, [&](const auto& old) { return old.second < overdue; });
  // The records that an unfinished move needs may be the oldest.
  if (!history_.unfinished && (has_overdue || history_.estimated_bytes > options_.max_store_bytes)) prune(record.id);
  save();
  if (is_first || has_overdue) remove_abandoned_stores();
  return record;
}

std::vector<Difference> Store::compare(const ObjectId& from, const ObjectId& to) const {
  return compare_records(objects_, from, to);
}

Restoration Store::begin(Move move, const Point& target, Point present) {
  Restoration restoration;
  if (target.files) {
    if (!history_.records.contains(*target.files)) throw Error("the record of those files has been pruned");
    present.files = add_record(target.files).id;
    history_.records[*target.files] = milliseconds_at(Clock::now());
    restoration.differences = compare(*present.files, *target.files);
    // Both sides are read once, so that a damaged store is noticed before a file is touched.
    for (const Difference& difference : restoration.differences) {
      for (const Entry& side : {difference.from, difference.to}) {
        if (!side.is_left_out()) objects_.read(side.id);
      }
    }
  }
  if (target.entry_id.empty()) present.entry_id.clear();

  if (move == Move::Undo) history_.before_rewinds.pop_back();
  if (move == Move::Redo) history_.before_undos.pop_back();
  // What a finish finds may hold changes by hand. They go where they do not stand in the way of reversing the move.
  const bool is_for_redo = move == Move::Undo || (move == Move::Finish && !history_.is_undo_unfinished);
  std::vector<Point>& way_back = is_for_redo ? history_.before_undos : history_.before_rewinds;
  way_back.push_back(present);
  history_.unfinished = target;
  if (move != Move::Finish) history_.is_undo_unfinished = move == Move::Undo;
  save();
  if (restoration.differences.empty()) return restoration;
  flush_file_system(options_.folder());
  restoration.failures = apply_differences(objects_, options_.project, restoration.differences);
  // After a full disk, say, the same command must be able to reach those files again.
  if (std::ranges::any_of(restoration.failures, &Omission::is_worth_retrying)) {
    if (move == Move::Undo) history_.before_rewinds.push_back(target);
    if (move == Move::Redo) history_.before_undos.push_back(target);
  }
  return restoration;
}

void Store::finish() {
  history_.unfinished.reset();
  save();
}

void Store::prune(const ObjectId& newest) {
  std::vector<std::pair<std::int64_t, ObjectId>> newest_first;
  for (const auto& [id, time] : history_.records) newest_first.emplace_back(time, id);
  std::ranges::sort(newest_first, std::greater());

  // The scan cache names objects of the newest record, so that one always stays. A fifth of the room is kept free.
  std::set<ObjectId> kept;
  std::uint64_t size = objects_.collect(newest, {}, kept);
  const std::int64_t oldest_allowed = milliseconds_at(Clock::now() - options_.keep);
  for (const auto& [time, id] : newest_first) {
    if (id == newest) continue;
    std::set<ObjectId> added;
    const std::uint64_t more = time < oldest_allowed ? 0 : objects_.collect(id, kept, added);
    if (time < oldest_allowed || size + more > options_.max_store_bytes / 5 * 4) {
      history_.records.erase(id);
    } else {
      size += more;
      kept.merge(added);
    }
  }
  const auto is_pruned = [&](const Point& point) { return point.files && !history_.records.contains(*point.files); };
  std::erase_if(history_.before_rewinds, is_pruned);
  std::erase_if(history_.before_undos, is_pruned);
  history_.estimated_bytes = size;
  save();
  objects_.remove_all_but(kept);
}

void Store::remove_abandoned_stores() const {
  std::error_code error;
  for (const fs::directory_entry& store : fs::directory_iterator(options_.folder().parent_path())) {
    const auto last_used = fs::last_write_time(store.path() / "history.json", error);
    if (error || last_used > fs::file_time_type::clock::now() - options_.keep) continue;
    const Descriptor lock(open_lock_file(store.path()));
    if (flock(lock.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(store.path(), error);
  }
}

void Store::save() const { write_history(options_.history_file(), options_.project, history_); }

}  // namespace rewinding
