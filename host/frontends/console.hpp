// Plain lines on standard output and error, for runs that have no screen of their own.
#pragma once

#include <string>
#include <string_view>

#include "core/events.hpp"
#include "core/ui.hpp"

namespace piso {

/// A terminal gets the text without control sequences. Throws an Error if the write fails.
void print_out(std::string_view text);
/// The lines as they go to standard output: unwrapped, and styled only on a terminal where NO_COLOR is unset.
std::string format_for_stdout(const StyledLines& lines);
/// `piso: <message>` on standard error.
void print_notice(std::string_view message);
/// Prints a retry, a failed compaction or a plugin's error, and passes over every other event.
void print_trouble(const Event& event);

class ConsoleUi final : public Ui {
 public:
  void notify(const std::string& message, Severity severity) override;
};

}  // namespace piso
