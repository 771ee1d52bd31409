#include "plugins/authoring/build_tools.hpp"

#include "base/error.hpp"
#include "base/ids.hpp"
#include "base/text.hpp"

namespace piso::plugins {

void run_build_tool(const Command& command, const std::stop_token& stop) {
  constexpr std::size_t kMaxShownBytes = 16 << 10;
  Captured result;
  try {
    result = run_process(command, {.stop = stop});
  } catch (const Error& error) {
    throw Error(
        "{}; building a plugin needs a C++20 compiler, and for some cmake, make and git (on Debian and Ubuntu: apt "
        "install g++ cmake make git)",
        error.what());
  }
  if (result.killed) throw Error("{} was stopped", command.argv.front());
  if (result.exit_code == 0) return;
  const std::string_view words = trim(result.err.empty() ? result.out : result.err);
  throw Error("{} failed:\n{}", command.argv.front(), utf8_head(words, kMaxShownBytes));
}

ScratchFolder::ScratchFolder(const Path& parent) : path_(parent / ("scratch-" + random_hex(12))) {
  make_directories(path_, 0700);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace piso::plugins
