#include "base/process.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/utility.hpp"

namespace piso {
namespace {

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

std::vector<std::string> environment_of(const Command& command) {
  const Environment& changes = command.environment;
  std::vector<std::string> entries;
  for (char** entry = environ; command.inherits_environment && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (!changes.contains(name) && std::ranges::count(command.unset_variables, name) == 0) entries.emplace_back(text);
  }
  for (const auto& [name, value] : changes) entries.push_back(name + '=' + value);
  return entries;
}

Child::Child(const Command& command, const Redirections& redirections) : leads_group_(command.new_session) {
  if (command.argv.empty()) throw Error("cannot run an empty command");
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const ScopeExit release([&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  });

  // Copies above every target number, so that one redirection cannot overwrite the source of the next.
  std::vector<Fd> sources;
  for (const auto& [theirs, ours] : redirections) {
    sources.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, std::max(redirections.rbegin()->first, STDERR_FILENO) + 1));
    if (!sources.back()) throw_errno("cannot run {}", command.argv[0]);
    posix_spawn_file_actions_adddup2(&actions, sources.back().get(), theirs);
  }
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (!redirections.contains(standard)) posix_spawn_file_actions_addopen(&actions, standard, "/dev/null", O_RDWR, 0);
  }
  if (!command.cwd.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.cwd.c_str());

  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (leads_group_ ? POSIX_SPAWN_SETSID : 0));

  const auto environment = environment_of(command);
  errno = posix_spawnp(&pid_, command.argv[0].c_str(), &actions, &attributes, c_strings(command.argv).data(),
                       c_strings(environment).data());
  if (errno != 0) {
    throw_errno("cannot run {}{}", command.argv[0], command.cwd.empty() ? "" : " in " + command.cwd.native());
  }
}

Child::Child(Child&& other) noexcept
    : pid_(std::exchange(other.pid_, -1)), leads_group_(other.leads_group_), exit_code_(other.exit_code_) {}

Child::~Child() {
  if (pid_ < 0) return;
  kill(SIGKILL);
  wait();
}

void Child::kill(int signal) const {
  if (pid_ > 0 && !exit_code_) ::kill(leads_group_ ? -pid_ : pid_, signal);
}

int Child::wait() {
  while (!reap(0)) continue;
  return *exit_code_;
}

std::optional<int> Child::wait_for(Millis max_wait) {
  const auto deadline = SteadyClock::now() + max_wait;
  for (std::chrono::microseconds pause(100); !reap(WNOHANG) && SteadyClock::now() < deadline; pause *= 2) {
    pause = std::min<std::chrono::microseconds>(pause, Millis(10));
    std::this_thread::sleep_for(pause);
  }
  return exit_code_;
}

void Child::detach() {
  if (pid_ < 0 || exit_code_) return;
  std::thread([pid = std::exchange(pid_, -1)] { waitpid(pid, nullptr, 0); }).detach();  // So that no zombie stays.
}

std::optional<int> Child::reap(int options) {
  if (exit_code_) return exit_code_;
  int status = 0;
  const pid_t ended = waitpid(pid_, &status, options);
  if (ended == pid_) exit_code_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  if (ended < 0 && errno != EINTR) exit_code_ = 255;
  return exit_code_;
}

Captured run_process(const Command& command, const CaptureOptions& options) {
  Pipe out = Pipe::open();
  Pipe err = Pipe::open();
  Redirections descriptors{{STDOUT_FILENO, out.write.get()}, {STDERR_FILENO, err.write.get()}};
  const Fd input = options.input.empty() ? Fd() : file_in_memory(options.input);
  if (input) descriptors.emplace(STDIN_FILENO, input.get());
  Child child(command, descriptors);
  out.write = {};
  err.write = {};

  Captured result;
  std::array<pollfd, 2> streams{{{out.read.get(), POLLIN, 0}, {err.read.get(), POLLIN, 0}}};
  std::array<char, 1 << 16> buffer;
  const auto collect = [&](pollfd& stream, std::string& text) {
    if (stream.revents == 0) return;
    const std::string_view chunk = read_some(stream.fd, buffer);
    text += chunk.substr(0, options.max_bytes - text.size());
    if (chunk.empty()) stream.fd = -1;
  };

  // A background process may keep the pipes open, so they are read only briefly once the child has ended.
  constexpr Millis kTick(20);
  const auto started = SteadyClock::now();
  std::optional<SteadyClock::time_point> read_until;
  for (auto now = started;; now = SteadyClock::now()) {
    const bool open = streams[0].fd >= 0 || streams[1].fd >= 0;
    if (open && poll(streams.data(), streams.size(), kTick.count()) > 0) {
      collect(streams[0], result.out);
      collect(streams[1], result.err);
    }
    // A read always follows the child's end, however late this thread gets to run.
    if (read_until && now >= *read_until) break;
    if (child.wait_for(open ? Millis(0) : kTick)) {
      if (!open) break;
      if (!read_until) read_until = SteadyClock::now() + 5 * kTick;
    } else if (options.stop.stop_requested() || (options.timeout && now - started > *options.timeout)) {
      child.kill(SIGKILL);
      result.killed = true;
    }
  }
  result.exit_code = child.wait();
  return result;
}

}  // namespace piso
