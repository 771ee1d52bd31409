// A record walks the project and takes the status of each file, as `git status` does. libgit2's own walk takes several
// times as long, mostly in its ignore rules. So the scan cache keeps their verdicts, and the ids of unchanged files.
#include "store/recorder.hpp"

#include <algorithm>
#include <cstring>
#include <ctime>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <piso/json.hpp>

#include "store/scan_cache.hpp"

namespace rewinding {
namespace {

/// A file that was changed this recently may change again without getting another time.
constexpr std::time_t kCoarsestClockSeconds = 2;

using OpenFolder = std::unique_ptr<DIR, Releases<closedir>>;

std::vector<std::string> names_in(DIR* folder) {
  std::vector<std::string> names;
  while (const dirent* entry = readdir(folder)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != ".." && name != kDraftName) names.emplace_back(name);
  }
  std::ranges::sort(names);
  return names;
}

const Finding* find_finding(const FolderFindings& folder, const std::string& name) {
  const auto name_of = [](const Finding& finding) -> const std::string& { return finding.entry.name; };
  const auto found = std::ranges::lower_bound(folder.findings, name, {}, name_of);
  return found != folder.findings.end() && found->entry.name == name ? &*found : nullptr;
}

class Recorder {
 public:
  Recorder(Objects& objects, const RecordOptions& options) : objects_(objects), options_(options) {}

  Record run() && {
    const Path cache_file = objects_.folder() / "scan-cache";
    earlier_ = read_scan_cache(cache_file);
    IgnoreRules rules(options_.project, objects_);
    const Listing target = options_.target ? objects_.read_listing(*options_.target) : Listing();
    const std::optional<ObjectId> id = record_folder({"", &rules, rules.rules_stamp(), target});
    if (!id) fail("read", options_.project);
    if (found_ != earlier_) write_scan_cache(cache_file, found_);
    record_.id = *id;
    return std::move(record_);
  }

 private:
  struct Place {
    std::string prefix;  ///< The folder's path in the project. It is empty or ends in a slash.
    IgnoreRules* rules;
    Stamp rules_stamp;
    Listing target;  ///< What the record that is about to be restored has here.
  };

  Path path_of(const Place& place, const std::string& name) const { return options_.project / (place.prefix + name); }

  std::optional<ObjectId> record_folder(Place place) {
    const OpenFolder folder(opendir(path_of(place, "").c_str()));
    if (!folder) return std::nullopt;
    const std::vector<std::string> names = names_in(folder.get());
    std::optional<IgnoreRules> own_rules;  // No rule of an outer repository reaches into another.
    if (!place.prefix.empty() && std::ranges::binary_search(names, ".git")) {
      place.rules = &own_rules.emplace(path_of(place, "").parent_path(), objects_);
      place.rules_stamp = place.rules->rules_stamp();
    }
    if (std::ranges::binary_search(names, ".gitignore")) {
      place.rules_stamp = add_file_content(place.rules_stamp, path_of(place, ".gitignore"));
    }

    const FolderFindings& before = earlier_[place.prefix];
    FolderFindings now{place.rules_stamp, place.rules->index_stamp()};
    now.findings.reserve(names.size());
    for (const std::string& name : names) {
      if (options_.stop.stop_requested()) throw piso::sdk::Error("the record was interrupted");
      struct stat status{};
      if (fstatat(dirfd(folder.get()), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0) {
        now.findings.push_back(examine(place, name, status, before));
      } else if (errno != ENOENT) {
        return std::nullopt;
      }
    }
    now.listing = listing_of(now, before);
    return found_.emplace(place.prefix, std::move(now)).first->second.listing;
  }

  ObjectId listing_of(const FolderFindings& now, const FolderFindings& before) {
    const bool is_unchanged = std::ranges::equal(now.findings, before.findings, {}, &Finding::entry, &Finding::entry);
    if (is_unchanged && before.listing != ObjectId()) return before.listing;
    Listing listing;
    std::ranges::transform(now.findings, std::back_inserter(listing), &Finding::entry);
    return objects_.write(listing);
  }

  Finding examine(const Place& place, const std::string& name, const struct stat& status,
                  const FolderFindings& before) {
    Finding finding{.entry = {name}, .is_folder = S_ISDIR(status.st_mode)};
    if (name == ".git" || is_excluded(place, name)) return finding;
    const Finding* known = find_finding(before, name);
    judge_by_rules(finding, place, known, before);

    const Entry* wanted = find_entry(place.target, name);
    const bool is_wanted = wanted != nullptr && !wanted->is_left_out();
    if (finding.matches_a_rule && !finding.is_tracked && !is_wanted) return finding;
    if (finding.is_folder) {
      add_folder(finding.entry, place, status, wanted);
    } else if ((S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) && (is_wanted || admit_size(place, name, status))) {
      add_content(finding, place, status, known);
    }
    return finding;
  }

  bool is_excluded(const Place& place, const std::string& name) const {
    return std::ranges::any_of(options_.excluded, [&](const Path& path) {
      return path.native().ends_with(name) && path == path_of(place, name);
    });
  }

  void judge_by_rules(Finding& finding, const Place& place, const Finding* known, const FolderFindings& before) const {
    const bool same_rules =
        known != nullptr && known->is_folder == finding.is_folder && before.rules_stamp == place.rules_stamp;
    finding.matches_a_rule = same_rules ? known->matches_a_rule
                                        : place.rules->matches(path_of(place, finding.entry.name), finding.is_folder);
    if (!finding.matches_a_rule) return;
    finding.is_tracked = same_rules && before.index_stamp == place.rules->index_stamp()
                             ? known->is_tracked
                             : place.rules->is_tracked(path_of(place, finding.entry.name), finding.is_folder);
  }

  bool admit_size(const Place& place, const std::string& name, const struct stat& status) {
    const auto size = static_cast<std::uint64_t>(status.st_size);
    if (size > options_.max_file_bytes) {
      omit(place, name, fmt::format("larger than {} MB", options_.max_file_bytes >> 20));
    } else if (total_bytes_ + size > options_.max_total_bytes) {
      omit(place, name, fmt::format("the project is larger than the store's {} MB", options_.max_total_bytes >> 20));
    } else {
      total_bytes_ += size;
      return true;
    }
    return false;
  }

  void add_folder(Entry& entry, const Place& place, const struct stat& status, const Entry* wanted) {
    Listing target = wanted != nullptr && wanted->is_folder() ? objects_.read_listing(wanted->id) : Listing();
    const auto id = record_folder({place.prefix + entry.name + '/', place.rules, place.rules_stamp, std::move(target)});
    if (!id) return omit(place, entry.name, "it cannot be read");
    entry.mode = status.st_mode;
    entry.id = *id;
  }

  void add_content(Finding& finding, const Place& place, const struct stat& status, const Finding* known) {
    const Stamp stamp = stamp_of(status);
    if (known != nullptr && known->stamp == stamp) {
      finding.entry.id = known->entry.id;
    } else {
      const Path path = path_of(place, finding.entry.name);
      std::error_code error;
      const auto content = S_ISLNK(status.st_mode) ? fs::read_symlink(path, error).native() : read_file(path);
      if (!content || error) return omit(place, finding.entry.name, "it cannot be read");
      finding.entry.id = objects_.write(*content);
      record_.bytes_read += content->size();
    }
    finding.entry.mode = status.st_mode;
    if (status.st_ctim.tv_sec + kCoarsestClockSeconds < started_) finding.stamp = stamp;
  }

  void omit(const Place& place, const std::string& name, std::string reason) {
    record_.omissions.push_back({place.prefix + name, std::move(reason)});
  }

  Objects& objects_;
  const RecordOptions& options_;
  std::time_t started_ = std::time(nullptr);
  ScanCache earlier_;
  ScanCache found_;
  Record record_;
  std::uint64_t total_bytes_ = 0;
};

}  // namespace

Record record_files(Objects& objects, const RecordOptions& options) { return Recorder(objects, options).run(); }

}  // namespace rewinding
