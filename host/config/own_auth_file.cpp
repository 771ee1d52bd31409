#include "config/own_auth_file.hpp"

#include <thread>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "config/json_file.hpp"

namespace piso {
namespace {

Json read_entries(const Path& file) {
  return read_config_file(file, Json::object(), [](const std::string&) {});
}

}  // namespace

OwnAuthFile::OwnAuthFile(const AgentDir& agent_dir) : file_(agent_dir.own_auth_file()) {
  make_directories(file_.parent_path(), 0700);
  lock_ = open_file(file_.parent_path() / "auth.lock", O_RDWR | O_CREAT);
  const auto deadline = SteadyClock::now() + std::chrono::seconds(30);
  while (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw_errno("cannot lock {}", file_.native());
    if (SteadyClock::now() > deadline) throw Error("another piso is still trying to write {}", file_.native());
    std::this_thread::sleep_for(Millis(20));
  }
}

Json OwnAuthFile::entry(const AgentDir& agent_dir, const std::string& provider) {
  return field(read_entries(agent_dir.own_auth_file()), provider);
}

void OwnAuthFile::put(const std::string& provider, const Json& entry) const {
  Json entries = read_entries(file_);
  entries.erase(provider);
  if (!entry.is_null()) entries[provider] = entry;
  chmod(file_.c_str(), 0600);  // A file that is there already keeps its mode when it is replaced.
  write_file_atomically(file_, dump_json(entries, 2) + '\n', 0600);
}

}  // namespace piso
