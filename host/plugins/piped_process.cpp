#include "plugins/piped_process.hpp"

#include <array>
#include <csignal>

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso::plugins {
namespace {

constexpr std::size_t kMaxUnreadBytes = 16 << 20;
constexpr Millis kTimeToEnd{500};

void write_without_blocking(int fd, std::string_view text, const std::stop_token& stop) {
  const Wakeup stopped;
  const std::stop_callback on_stop(stop, [&] { stopped.signal(); });
  std::array<pollfd, 2> ready{{{fd, POLLOUT, 0}, {stopped.fd(), POLLIN, 0}}};
  while (!text.empty()) {
    if (const ssize_t count = ::write(fd, text.data(), text.size()); count >= 0) {
      text.remove_prefix(static_cast<std::size_t>(count));
      continue;
    }
    if (errno != EAGAIN && errno != EINTR) throw_errno("cannot write to the program");
    if (stop.stop_requested()) throw Error("it was stopped while the program was not reading");
    poll(ready.data(), ready.size(), -1);
  }
}

/// Ends a process group if piso is killed before it can do so itself: a shell waits on a pipe that only piso holds.
/// It needs the group's id, so a program is unguarded for the moment between its own start and the shell's.
class OrphanGuard {
 public:
  explicit OrphanGuard(pid_t group)
      : lifeline_(Pipe::open()),
        shell_({.argv = {"/bin/sh", "-c", kScript, "piso-guard", std::to_string(group)}, .cwd = "/"},
               {{STDIN_FILENO, lifeline_.read.get()}}) {}

 private:
  static constexpr const char* kScript = R"(read -r _; kill -s TERM -- "-$1" && sleep 1; kill -s KILL -- "-$1")";

  Pipe lifeline_;
  Child shell_;  ///< Destroyed, and so killed, before the pipe closes.
};

}  // namespace

PipedProcess::PipedProcess(const Command& command) {
  Pipe in = Pipe::open();
  Pipe out = Pipe::open();
  Pipe err = Pipe::open();
  Child child(command,
              {{STDIN_FILENO, in.read.get()}, {STDOUT_FILENO, out.write.get()}, {STDERR_FILENO, err.write.get()}});
  fcntl(in.write.get(), F_SETFL, O_NONBLOCK);
  input_.exchange(std::move(in.write));
  OrphanGuard guard(child.pid());
  collector_ = std::jthread(
      [this, child = std::move(child), guard = std::move(guard), out = std::move(out.read),
       err = std::move(err.read)](const std::stop_token& stop) mutable { collect(std::move(child), out, err, stop); });
}

void PipedProcess::write(std::string_view text, const std::stop_token& stop) {
  input_.with([&](const Fd& input) {
    if (!input) throw Error("the program's input has been closed");
    write_without_blocking(input.get(), text, stop);
  });
}

void PipedProcess::close_input() { input_.exchange({}); }

PipedProcess::Output PipedProcess::read(const std::stop_token& stop) {
  Output output;
  Lock lock(mutex_);
  changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) {
    output.out = unread_.exit_code ? std::exchange(unread_.out, {}) : take_whole_characters(unread_.out);
    output.err = unread_.exit_code ? std::exchange(unread_.err, {}) : take_whole_characters(unread_.err);
    output.exit_code = unread_.exit_code;
    return !output.out.empty() || !output.err.empty() || output.exit_code.has_value();
  });
  changed_.notify_all();
  return output;
}

void PipedProcess::collect(Child child, const Fd& out, const Fd& err, const std::stop_token& stop) {
  const Wakeup stopped;
  const std::stop_callback on_stop(stop, [&] { stopped.signal(); });
  // What it has started may keep the pipes open, so its end is watched apart from them where the kernel can.
  const Fd process(static_cast<int>(syscall(SYS_pidfd_open, child.pid(), 0)));
  std::array<pollfd, 4> sources{
      {{out.get(), POLLIN, 0}, {err.get(), POLLIN, 0}, {process.get(), POLLIN, 0}, {stopped.fd(), POLLIN, 0}}};
  auto& [from_out, from_err, ended, woken] = sources;

  while (!stop.stop_requested() && (process || from_out.fd >= 0 || from_err.fd >= 0)) {
    if (poll(sources.data(), sources.size(), -1) <= 0) continue;
    if (ended.revents != 0) child.kill(SIGKILL);  // The rest of its group, while the id is still its own.
    if (ended.revents != 0 && from_out.revents == 0 && from_err.revents == 0) break;
    if (from_out.revents != 0 && !take_output(from_out.fd, false, stop)) from_out.fd = -1;
    if (from_err.revents != 0 && !take_output(from_err.fd, true, stop)) from_err.fd = -1;
  }
  if (stop.stop_requested()) child.kill(SIGTERM);
  poll(&ended, 1, kTimeToEnd.count());
  child.kill(SIGKILL);

  const int code = child.wait();
  const Lock lock(mutex_);
  unread_.exit_code = code;
  changed_.notify_all();
}

bool PipedProcess::take_output(int fd, bool is_stderr, const std::stop_token& stop) {
  std::array<char, 1 << 16> buffer;
  const ssize_t count = TEMP_FAILURE_RETRY(::read(fd, buffer.data(), buffer.size()));
  if (count <= 0) return false;
  Lock lock(mutex_);
  std::string& text = is_stderr ? unread_.err : unread_.out;
  text.append(buffer.data(), static_cast<std::size_t>(count));
  changed_.notify_all();
  changed_.wait(lock, stop, [&] { return text.size() < kMaxUnreadBytes; });
  return true;
}

PipedProcesses::Id PipedProcesses::start(const Command& command) {
  constexpr std::size_t kMaxProcesses = 256;
  const Lock lock(mutex_);
  if (running_.size() >= kMaxProcesses) throw Error("{} programs have not been closed yet", kMaxProcesses);
  running_.emplace(last_id_ + 1, std::make_shared<PipedProcess>(command));
  return ++last_id_;
}

std::shared_ptr<PipedProcess> PipedProcesses::find(Id id) {
  const Lock lock(mutex_);
  const auto found = running_.find(id);
  if (found == running_.end()) throw Error("there is no program {}, or it has been closed", id);
  return found->second;
}

void PipedProcesses::close(Id id) {
  const std::shared_ptr<PipedProcess> process = find(id);
  process->terminate();
  const Lock lock(mutex_);
  running_.erase(id);
}

void PipedProcesses::terminate_all() {
  const Lock lock(mutex_);
  for (const auto& [id, process] : running_) process->terminate();
}

void PipedProcesses::clear() {
  terminate_all();
  const Lock lock(mutex_);
  running_.clear();
}

}  // namespace piso::plugins
