#include "tools/supervisor/landlock.hpp"

#include <cstdint>

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace piso::supervisor {
namespace {

// The headers of Debian 12 end at version 2 of the interface, so the later parts are spelled out here.
struct RulesetAttributes {
  std::uint64_t files = 0;
  std::uint64_t network = 0;
  std::uint64_t scopes = 0;
};
constexpr std::uint64_t kFirstVersionRights = (1U << 13) - 1;
constexpr std::uint64_t kMoveBetweenFolders = 1U << 13;
constexpr std::uint64_t kTruncate = 1U << 14;
constexpr std::uint64_t kBindAndConnectTcp = 0b11;
constexpr std::uint64_t kAbstractSocketsAndSignals = 0b11;

constexpr std::uint64_t kReadRights =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr std::uint64_t kSingleFileRights =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate;
/// A new symlink could redirect a file tool between its check of a path and its use of it.
constexpr std::uint64_t kNeverGranted =
    LANDLOCK_ACCESS_FS_MAKE_SYM | LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK;

constexpr const char* kSystemPaths[] = {
    "/usr",       "/bin",      "/sbin",        "/lib",           "/lib64",
    "/nix/store", "/dev/zero", "/dev/urandom", "/etc/localtime", "/etc/ld.so.cache"};

long landlock_version() { return syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION); }

bool grant(long ruleset, const char* path, std::uint64_t rights) {
  const int target = open(path, O_PATH | O_CLOEXEC);
  struct stat status{};
  if (target < 0 || fstat(target, &status) != 0) return false;
  const landlock_path_beneath_attr rule{S_ISDIR(status.st_mode) ? rights : rights & kSingleFileRights, target};
  const bool added = syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
  close(target);
  return added;
}

}  // namespace

bool landlock_is_available() { return landlock_version() >= 1; }

bool confine_this_process(const char* writable, const std::vector<const char*>& readable) {
  const long version = landlock_version();
  const auto since = [&](long first, std::uint64_t rights) { return version >= first ? rights : 0; };
  const RulesetAttributes handled{.files = kFirstVersionRights | since(2, kMoveBetweenFolders) | since(3, kTruncate),
                                  .network = since(4, kBindAndConnectTcp),
                                  .scopes = since(6, kAbstractSocketsAndSignals)};
  const long ruleset = syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
  if (ruleset < 0) return false;

  // A path that is missing only leaves the process with fewer rights.
  for (const char* path : kSystemPaths) grant(ruleset, path, kReadRights);
  for (const char* path : readable) grant(ruleset, path, kReadRights);
  grant(ruleset, "/dev/null", handled.files);
  return grant(ruleset, writable, handled.files & ~kNeverGranted) && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

}  // namespace piso::supervisor
