#include "store/restorer.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include <piso/json.hpp>
#include <unistd.h>

namespace rewinding {
namespace {

constexpr mode_t kPermissionBits = 07777;

/// A failure that another attempt would meet again.
struct Obstacle : std::runtime_error {
  using std::runtime_error::runtime_error;
};

bool is_missing(const Entry& entry) { return entry.name.empty(); }

void add_differences(std::vector<Difference>& differences, const Objects& objects, const std::string& prefix,
                     const Entry& from, const Entry& to) {
  std::map<std::string, std::pair<Entry, Entry>> sides;
  for (const Entry& entry : from.is_folder() ? objects.read_listing(from.id) : Listing())
    sides[entry.name].first = entry;
  for (const Entry& entry : to.is_folder() ? objects.read_listing(to.id) : Listing()) sides[entry.name].second = entry;
  for (const auto& [name, pair] : sides) {
    const auto& [before, after] = pair;
    const bool is_unknown = !is_missing(after) && after.is_left_out();
    if (before == after || is_unknown || (before.is_left_out() && is_missing(after))) continue;
    differences.push_back({prefix + name, before, after});
    if (is_missing(before) || !before.is_left_out())
      add_differences(differences, objects, prefix + name + '/', before, after);
  }
}

/// Three passes: what must go is removed from the leaves up, what must come is made from the top down, and then the
/// folders, which were open to their owner meanwhile, get their permissions.
class Restorer {
 public:
  Restorer(const Objects& objects, const Path& project) : objects_(objects), project_(project) {}

  std::vector<Omission> run(const std::vector<Difference>& differences) && {
    for (const Difference& difference : differences) attempt(&Restorer::open_folder, difference);
    for (auto last = differences.rbegin(); last != differences.rend(); ++last) attempt(&Restorer::remove_old, *last);
    for (const Difference& difference : differences) attempt(&Restorer::make_new, difference);
    for (auto last = differences.rbegin(); last != differences.rend(); ++last) attempt(&Restorer::close_folder, *last);
    return std::move(failures_);
  }

 private:
  /// Nothing is done below a path that failed: it may still be a link that leads out of the project.
  void attempt(void (Restorer::*step)(const Path&, const Difference&), const Difference& difference) {
    const auto is_at_or_above = [&](const Omission& failure) {
      return difference.path == failure.path || difference.path.starts_with(failure.path + '/');
    };
    if (std::ranges::any_of(failures_, is_at_or_above)) return;
    try {
      (this->*step)(project_ / difference.path, difference);
    } catch (const std::exception& error) {
      const bool is_lasting = dynamic_cast<const Obstacle*>(&error) != nullptr;
      failures_.push_back({difference.path, error.what(), !is_lasting});
    }
  }

  void open_folder(const Path& path, const Difference& difference) {
    const Entry& from = difference.from;
    if (!is_missing(from) && from.is_left_out()) throw Obstacle("what is there now could not be recorded");
    if (!from.is_folder()) return;
    if (access(path.c_str(), W_OK) != 0) set_permissions(path, from.mode | S_IRWXU);
    unlink((path / kDraftName).c_str());
  }

  void remove_old(const Path& path, const Difference& difference) {
    const auto& [name, from, to] = difference;
    if (is_missing(from) || (from.mode & S_IFMT) == (to.mode & S_IFMT)) return;
    require_unchanged(path, from);
    if (std::remove(path.c_str()) == 0) return;
    if (errno != ENOTEMPTY) fail("remove", path);
    set_permissions(path, from.mode);
    throw Obstacle("the folder holds files that are not recorded");
  }

  void make_new(const Path& path, const Difference& difference) {
    const auto& [name, from, to] = difference;
    if (to.is_folder()) {
      if (!from.is_folder() && mkdir(path.c_str(), S_IRWXU) != 0) fail("make", path);
    } else if (S_ISLNK(to.mode)) {
      const std::string target = objects_.read(to.id);
      if (S_ISLNK(from.mode)) unlink(path.c_str());
      if (symlink(target.c_str(), path.c_str()) != 0) fail("make", path);
    } else if (S_ISREG(to.mode) && S_ISREG(from.mode) && from.id == to.id) {
      set_permissions(path, to.mode);
    } else if (S_ISREG(to.mode)) {
      require_unchanged(path, from);
      replace_file(path, objects_.read(to.id), to.mode & kPermissionBits);
    }
  }

  /// The user may have saved the file since it was recorded, a moment ago.
  void require_unchanged(const Path& path, const Entry& recorded) const {
    if (std::error_code ignored; !fs::is_regular_file(fs::symlink_status(path, ignored))) return;
    if (!S_ISREG(recorded.mode) || read_file(path) != objects_.read(recorded.id)) {
      throw std::runtime_error("it was changed meanwhile");
    }
  }

  void close_folder(const Path& path, const Difference& difference) {
    struct stat status{};
    const mode_t wanted = difference.to.mode;
    if (S_ISDIR(wanted) && lstat(path.c_str(), &status) == 0 && status.st_mode != wanted) set_permissions(path, wanted);
  }

  static void set_permissions(const Path& path, mode_t mode) {
    if (chmod(path.c_str(), mode & kPermissionBits) != 0) fail("set the permissions of", path);
  }

  const Objects& objects_;
  const Path& project_;
  std::vector<Omission> failures_;
};

}  // namespace

std::vector<Difference> compare_records(const Objects& objects, const ObjectId& from, const ObjectId& to) {
  std::vector<Difference> differences;
  add_differences(differences, objects, "", {".", S_IFDIR, from}, {".", S_IFDIR, to});
  return differences;
}

std::vector<Omission> apply_differences(const Objects& objects, const Path& project,
                                        const std::vector<Difference>& differences) {
  unlink((project / kDraftName).c_str());
  return Restorer(objects, project).run(differences);
}

}  // namespace rewinding
