#include <cstring>
#include <exception>
#include <span>
#include <string>
#include <vector>

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include "cli/program.hpp"
#include "cli/signals.hpp"
#include "frontends/console.hpp"

namespace {

/// Otherwise the next file opened, a session for instance, would become standard output.
void fill_closed_standard_streams() {
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(fd, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

/// Copies the arguments, and blanks a key among them where `ps` would show it.
std::vector<std::string> take_arguments(std::span<char*> given) {
  constexpr std::string_view kKeyFlag = "--api-key";
  std::vector<std::string> arguments(given.begin(), given.end());
  for (std::size_t index = 0; index < given.size(); ++index) {
    const bool follows_flag = index > 0 && arguments[index - 1] == kKeyFlag;
    if (!follows_flag && !arguments[index].starts_with(kKeyFlag)) continue;
    char* key = given[index] + (follows_flag ? 0 : kKeyFlag.size());
    std::memset(key, '*', std::strlen(key));
  }
  return arguments;
}

}  // namespace

int main(int argc, char** argv) {
#ifdef M_ARENA_MAX
  // A thread's own arena grows a page at a time, each by a system call, and piso's threads mostly take turns.
  mallopt(M_ARENA_MAX, 1);
#endif
  try {
    fill_closed_standard_streams();
    const piso::SignalWatch signals;
    return signals.exit_code(piso::run_program(take_arguments(std::span(argv, argc).subspan(1)), signals.token()));
  } catch (const std::exception& error) {
    piso::print_notice(error.what());
    return 1;
  }
}
