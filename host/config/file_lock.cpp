#include "config/file_lock.hpp"

#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>

#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace piso {
namespace {

constexpr Millis kLockStaleAfter(30'000);  // The longest that pi holds a lock without touching it.
constexpr Millis kLockTimeout(20'000);     // pi holds it for up to 15 s while it refreshes a token.
constexpr Millis kLockRetryPause(5);

bool is_stale_lock(const Path& folder) {
  std::error_code error;
  const auto touched = fs::last_write_time(folder, error);
  return !error && std::chrono::abs(fs::file_time_type::clock::now() - touched) > kLockStaleAfter;
}

}  // namespace

FileLock::FileLock(const Path& file) : folder_(file.native() + ".lock") {
  const auto deadline = SteadyClock::now() + kLockTimeout;
  while (mkdir(folder_.c_str(), 0777) != 0) {
    if (errno != EEXIST) throw_errno("cannot write {}", file.native());
    if (is_stale_lock(folder_) && rmdir(folder_.c_str()) == 0) continue;
    if (SteadyClock::now() > deadline) {
      throw Error("cannot write {}: another program holds {}", file.native(), folder_.native());
    }
    std::this_thread::sleep_for(kLockRetryPause);
  }
}

FileLock::~FileLock() { rmdir(folder_.c_str()); }

}  // namespace piso
