#include "agent/session_files.hpp"

#include <vector>

#include <sys/stat.h>

namespace sleeptime {
namespace {

std::string read_stamp(const std::string& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return {};
  return fmt::format("{} {}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

}  // namespace

Path SessionFiles::portable(const Path& file) const {
  const Path relative = file.lexically_relative(agent_dir_);
  return relative.empty() || *relative.begin() == ".." ? file : relative;
}

std::string SessionFiles::stamp(const std::string& portable) const {
  return read_stamp(portable.starts_with('/') ? portable : agent_dir_.native() + '/' + portable);
}

Path SessionFiles::resolve_old_path(const Path& file) const {
  if (Path own = portable(file); own.is_relative()) return resolve(own);
  // After a copy the old file is still there, but this agent dir goes on with its own.
  const bool is_gone = stamp_of(file).empty();
  for (auto first = std::next(file.begin()); first != file.end(); ++first) {
    if (!is_gone && *first != "sessions" && *first != "sleeptime") continue;
    Path moved = agent_dir_;
    for (auto part = first; part != file.end(); ++part) moved /= *part;
    if (!stamp_of(moved).empty()) return moved;
  }
  return file;
}

std::optional<Path> SessionFiles::find_by_name(const Path& name) const {
  return all().count(name) == 1 ? std::optional(all().find(name)->second) : std::nullopt;
}

std::optional<Path> SessionFiles::find_by_id(const std::string& session_id) const {
  const std::string ending = '_' + session_id + ".jsonl";
  std::vector<Path> found;
  for (const auto& [name, file] : all()) {
    if (name.ends_with(ending)) found.push_back(file);
  }
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

const std::multimap<std::string, Path>& SessionFiles::all() const {
  if (all_) return *all_;
  all_.emplace();
  for (const Path& folder : entries_of(agent_dir_ / "sessions")) {
    for (const Path& file : entries_of(folder)) all_->emplace(file.filename(), file);
  }
  return *all_;
}

std::string stamp_of(const Path& file) { return read_stamp(file.native()); }

}  // namespace sleeptime
