#include "frontends/terminal/tty/device.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"

namespace piso::terminal {
namespace {

bool is_linux_console() { return environment_variable("TERM") == "linux"; }

bool terminal_rewraps() {
  const bool is_xterm =
      !environment_variable("XTERM_VERSION").empty() && environment_variable("TERM").starts_with("xterm");
  return !is_xterm && !is_linux_console();
}

/// COLORFGBG ends in the number of the background colour.
std::string background_from_environment() {
  const std::string colors = environment_variable("COLORFGBG");
  if (colors.ends_with(";7") || colors.ends_with(";15")) return "light";
  return colors.ends_with(";0") ? "dark" : "";
}

/// A link between machines may split the bytes of one key.
Millis escape_timeout() {
  const std::string given = environment_variable("PI_TUI_ESC_TIMEOUT");
  int millis = 0;
  std::from_chars(given.data(), given.data() + given.size(), millis);
  return Millis(millis > 0 ? millis : is_over_ssh() ? 200 : 40);
}

int millis_until(std::optional<Instant> deadline) {
  if (!deadline) return -1;
  return static_cast<int>(std::max(std::chrono::ceil<Millis>(*deadline - SteadyClock::now()), Millis(0)).count());
}

}  // namespace

bool is_over_ssh() {
  return !environment_variable("SSH_CONNECTION").empty() || !environment_variable("SSH_TTY").empty();
}

TtyDevice::TtyDevice()
    : raw_mode_(std::in_place, signals_),
      screen_(terminal_rewraps()),
      decoder_(escape_timeout()),
      background_(background_from_environment()) {
  choose_palette();
}

TtyDevice::~TtyDevice() {
  clear();
  if (has_set_title_) send("\x1b[23;2t");
}

Size TtyDevice::size() const {
  winsize window{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_col == 0 || window.ws_row == 0) return {};
  return {window.ws_col, window.ws_row};
}

void TtyDevice::set_theme(std::string_view theme) {
  theme_ = theme == "light" || theme == "dark" ? theme : "";
  if (theme_.empty() && !is_linux_console() && !std::exchange(has_asked_for_background_, true)) send("\x1b]11;?\a");
  choose_palette();
}

void TtyDevice::choose_palette() {
  const std::string& background = theme_.empty() ? background_ : theme_;
  if (!environment_variable("NO_COLOR").empty()) return screen_.set_palette(Palette::None);
  screen_.set_palette(background == "light" ? Palette::Light : background == "dark" ? Palette::Dark : Palette::System);
}

std::vector<KeyPress> TtyDevice::wait(int other_fd, std::optional<Instant> deadline) {
  std::optional<Instant> give_up;
  if (const auto flush_timeout = decoder_.flush_timeout()) give_up = last_input_ + *flush_timeout;
  if (give_up && (!deadline || *give_up < *deadline)) deadline = give_up;

  std::array<pollfd, 3> sources{
      {{is_closed_ ? -1 : STDIN_FILENO, POLLIN, 0}, {signals_.fd(), POLLIN, 0}, {other_fd, POLLIN, 0}}};
  poll(sources.data(), sources.size(), millis_until(deadline));
  if (sources[1].revents != 0) signals_.clear();
  if (RawMode::take_suspend_request()) {
    suspend();
    return {};
  }
  if (sources[0].revents != 0) return read_keys();
  return give_up && SteadyClock::now() >= *give_up ? decoder_.flush() : std::vector<KeyPress>();
}

std::vector<KeyPress> TtyDevice::read_keys() {
  std::array<char, 1 << 14> buffer;
  const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
  if (count <= 0) {
    is_closed_ = count == 0 || (errno != EINTR && errno != EAGAIN);
    return {};
  }
  last_input_ = SteadyClock::now();
  auto keys = decoder_.feed({buffer.data(), static_cast<std::size_t>(count)});
  if (const auto report = std::ranges::find(keys, kBackgroundKey, &KeyPress::name); report != keys.end()) {
    background_ = report->text;
    choose_palette();
    std::erase_if(keys, [](const KeyPress& key) { return key.name == kBackgroundKey; });
  }
  return keys;
}

void TtyDevice::draw(Frame frame, Size size) {
  if (covered_size_) clear();
  send(screen_.draw(std::move(frame), size));
}

void TtyDevice::cover(View view, Size size) {
  if (!covered_size_) {
    send(screen_.erase(size));  // After a resize under the cover, nobody would know where the live rows are.
    RawMode::use_alternate_screen(true);
  }
  if (std::exchange(covered_size_, size) != size) {
    screen_.erase(size);
    send("\x1b[H\x1b[2J");
  }
  send(screen_.draw({.live = std::move(view)}, size));
}

void TtyDevice::set_title(std::string_view title) {
  if (is_linux_console()) return;
  if (!std::exchange(has_set_title_, true)) send("\x1b[22;2t");  // Saves the title that was there.
  send("\x1b]2;" + one_line(title, 200) + '\a');
}

void TtyDevice::alert(std::string_view title, std::string_view message) {
  if (is_linux_console()) return send("\a");
  const std::string heading = replace_all(one_line(title.empty() ? "piso" : title, 200), ";", ",");
  const std::string body = one_line(message, 1000);
  const bool is_kitty = !environment_variable("KITTY_WINDOW_ID").empty();
  send(is_kitty ? "\x1b]99;;" + heading + ": " + body + '\a' : "\x1b]777;notify;" + heading + ';' + body + '\a');
}

void TtyDevice::copy(std::string_view text) { send("\x1b]52;c;" + base64_encode(text) + '\a'); }

void TtyDevice::lend(const std::function<void()>& action) {
  clear();
  raw_mode_.reset();
  const ScopeExit take_back([this] {
    try {
      raw_mode_.emplace(signals_);
    } catch (const std::exception&) {
      is_closed_ = true;
    }
  });
  action();
}

void TtyDevice::suspend() {
  lend([] { kill(0, SIGTSTP); });
}

void TtyDevice::clear() {
  send(screen_.erase(size()));
  RawMode::use_alternate_screen(false);
  covered_size_.reset();
}

void TtyDevice::send(std::string_view bytes) {
  if (!is_closed_ && !write_all(STDOUT_FILENO, bytes)) is_closed_ = true;
}

}  // namespace piso::terminal
