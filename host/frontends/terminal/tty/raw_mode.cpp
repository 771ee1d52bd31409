#include "frontends/terminal/tty/raw_mode.hpp"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <thread>
#include <tuple>

#include <termios.h>
#include <unistd.h>

#include "base/error.hpp"

namespace piso::terminal {
namespace {

// Bracketed paste, and the two protocols that tell Shift+Enter from Enter. kitty's is also asked for the key's name on
// the standard layout.
constexpr std::string_view kModesOn = "\x1b[?2004h\x1b[>4;2m\x1b[>5u";
constexpr std::string_view kModesOff = "\x1b[<u\x1b[>4m\x1b[?2004l\x1b[0m\x1b[?7h\x1b[?25h\x1b[?2026l";
// Mode 1007 has the mouse wheel send arrow keys there, and leaves selection to the terminal.
constexpr std::string_view kAlternateScreenOn = "\x1b[?1049h\x1b[?1007h";
constexpr std::string_view kAlternateScreenOff = "\x1b[?1049l";

/// Signal handlers can reach nothing but static storage.
struct HandlerState {
  std::atomic<const Wakeup*> wakeup = nullptr;  ///< Set while the terminal is raw.
  std::atomic<int> wakeup_users = 0;            ///< Handlers that are under way, on any thread.
  std::atomic<bool> suspend_requested = false;
  std::atomic<bool> is_on_alternate_screen = false;
  termios cooked{};
  termios raw{};
};

HandlerState& handler_state() {
  static constinit HandlerState state;
  return state;
}

void restore_terminal() {
  if (handler_state().wakeup.exchange(nullptr) == nullptr) return;
  RawMode::use_alternate_screen(false);
  std::ignore = write(STDOUT_FILENO, kModesOff.data(), kModesOff.size());
  tcsetattr(STDIN_FILENO, TCSANOW, &handler_state().cooked);
}

void on_fatal_signal(int signal) {
  restore_terminal();
  raise(signal);
}

void on_terminal_signal(int signal) {
  const int saved_errno = errno;
  HandlerState& state = handler_state();
  ++state.wakeup_users;
  if (const Wakeup* wakeup = state.wakeup) {
    if (signal == SIGTSTP) state.suspend_requested = true;
    if (signal == SIGCONT) {
      tcsetattr(STDIN_FILENO, TCSANOW, &state.raw);  // After SIGSTOP, a shell has had the terminal.
    }
    wakeup->signal();
  }
  --state.wakeup_users;
  errno = saved_errno;
}

}  // namespace

RawMode::RawMode(const Wakeup& wakeup) {
  HandlerState& state = handler_state();
  if (tcgetattr(STDIN_FILENO, &state.cooked) != 0) throw_errno("cannot use the terminal");
  state.raw = state.cooked;
  state.raw.c_iflag &= ~(ICRNL | INLCR | IXON | ISTRIP);
  state.raw.c_lflag &= ~(ECHO | ICANON | ISIG | IEXTEN);
  state.raw.c_cc[VMIN] = 1;
  state.raw.c_cc[VTIME] = 0;
  if (tcsetattr(STDIN_FILENO, TCSANOW, &state.raw) != 0) throw_errno("cannot use the terminal");
  state.wakeup = &wakeup;

  static std::once_flag registered;
  std::call_once(registered, [] {
    std::atexit(restore_terminal);
    std::at_quick_exit(restore_terminal);
  });
  for (const int signal : {SIGWINCH, SIGTSTP, SIGCONT}) handle(signal, on_terminal_signal, SA_RESTART);
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGQUIT, SIGINT, SIGTERM}) {
    handle(signal, on_fatal_signal, static_cast<int>(SA_RESETHAND | SA_ONSTACK));
  }
  std::ignore = write_all(STDOUT_FILENO, kModesOn);
}

RawMode::~RawMode() {
  restore_terminal();
  while (handler_state().wakeup_users > 0) std::this_thread::yield();  // The owner may close the wakeup next.
  for (const auto& [signal, action] : previous_handlers_) sigaction(signal, &action, nullptr);
}

bool RawMode::take_suspend_request() { return handler_state().suspend_requested.exchange(false); }

void RawMode::use_alternate_screen(bool is_wanted) {
  if (handler_state().is_on_alternate_screen.exchange(is_wanted) == is_wanted) return;
  const std::string_view sequence = is_wanted ? kAlternateScreenOn : kAlternateScreenOff;
  std::ignore = write(STDOUT_FILENO, sequence.data(), sequence.size());
}

/// Leaves alone a signal that something else, such as a sanitizer, handles or ignores.
void RawMode::handle(int signal, void (*handler)(int), int flags) {
  struct sigaction previous{};
  if (sigaction(signal, nullptr, &previous) != 0 || previous.sa_handler != SIG_DFL) return;
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
  previous_handlers_.emplace_back(signal, previous);
}

}  // namespace piso::terminal
