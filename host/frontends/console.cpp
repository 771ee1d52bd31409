#include "frontends/console.hpp"

#include <tuple>

#include <unistd.h>

#include "base/error.hpp"
#include "base/fd.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "frontends/terminal/text/layout.hpp"
#include "frontends/terminal/tty/palette.hpp"

namespace piso {

void print_out(std::string_view text) {
  const bool written =
      ::isatty(STDOUT_FILENO) != 0 ? write_all(STDOUT_FILENO, strip_controls(text)) : write_all(STDOUT_FILENO, text);
  if (!written) throw_errno("cannot write to standard output");
}

std::string format_for_stdout(const StyledLines& lines) {
  const bool is_styled = ::isatty(STDOUT_FILENO) != 0 && environment_variable("NO_COLOR").empty();
  std::string text;
  for (const StyledLine& line : lines) {
    text += is_styled ? terminal::paint(terminal::from_styled(line), terminal::Palette::System) : plain_text(line);
    text += '\n';
  }
  return text;
}

void print_notice(std::string_view message) {
  std::ignore = write_all(STDERR_FILENO, fmt::format("piso: {}\n", trim(strip_controls(message))));
}

void print_trouble(const Event& event) {
  std::visit(Overloaded{
                 [](const event::AutoRetryStart& retry) {
                   print_notice(fmt::format("retry {} of {} in {:g} s: {}", retry.attempt, retry.max_attempts,
                                            static_cast<double>(retry.delay.count()) / 1000, retry.error_message));
                 },
                 [](const event::CompactionEnd& end) {
                   if (!end.error_message.empty()) print_notice("compaction failed: " + end.error_message);
                 },
                 [](const event::ExtensionError& failure) {
                   const std::string place = failure.event.empty() ? "" : ", in " + failure.event;
                   print_notice(fmt::format("plugin {}{}: {}", failure.plugin, place, failure.error));
                 },
                 [](const auto&) {},
             },
             event);
}

void ConsoleUi::notify(const std::string& message, Severity severity) {
  print_notice(severity == Severity::Warning ? "warning: " + message : message);
}

}  // namespace piso
