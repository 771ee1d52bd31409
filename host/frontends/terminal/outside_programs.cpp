#include "frontends/terminal/outside_programs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "base/process.hpp"
#include "base/utility.hpp"

namespace piso::terminal {
namespace {

Path save_temporary(std::string_view content, std::string_view extension) {
  Path file = fs::temp_directory_path() / fmt::format("piso-{}.{}", random_hex(12), extension);
  write_file_atomically(file, content, 0600);
  return file;
}

}  // namespace

std::string edit_outside(const std::string& text, std::string editor) {
  for (const std::string& fallback :
       {environment_variable("VISUAL"), environment_variable("EDITOR"), std::string("vi")}) {
    if (editor.empty()) editor = fallback;
  }
  const Path file = save_temporary(text, "md");
  const ScopeExit remove_file([&] { unlink(file.c_str()); });
  Child child({.argv = {"sh", "-c", editor + " \"$1\"", "sh", file}, .new_session = false},
              {{STDIN_FILENO, STDIN_FILENO}, {STDOUT_FILENO, STDOUT_FILENO}, {STDERR_FILENO, STDERR_FILENO}});
  if (const int code = child.wait(); code != 0) {
    throw Error("{} exited with code {}; the draft is unchanged", editor, code);
  }
  std::string edited = read_file(file, 32 << 20);
  if (edited.ends_with('\n')) edited.pop_back();
  return edited;
}

Path save_clipboard_image(const std::stop_token& stop) {
  const bool is_wayland = !environment_variable("WAYLAND_DISPLAY").empty();
  const Command command = is_wayland ? Command{{"wl-paste", "--type", "image/png"}}
                                     : Command{{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"}};
  const Captured clipboard = run_process(command, {.timeout = std::chrono::seconds(5), .stop = stop});
  if (clipboard.exit_code != 0 || !clipboard.out.starts_with("\x89PNG")) throw Error("the clipboard holds no image");
  return save_temporary(clipboard.out, "png");
}

ClipboardOutcome copy_with_clipboard_tool(std::string_view text) {
  const std::pair<const char*, Command> tools[] = {{"WAYLAND_DISPLAY", {{"wl-copy"}}},
                                                   {"DISPLAY", {{"xclip", "-selection", "clipboard"}}},
                                                   {"DISPLAY", {{"xsel", "--clipboard", "--input"}}}};
  const Path file = save_temporary(text, "txt");
  const ScopeExit remove_file([&] { unlink(file.c_str()); });
  ClipboardOutcome outcome{.report = "There is no desktop with wl-copy, xclip or xsel"};
  for (const auto& [desktop, command] : tools) {
    if (environment_variable(desktop).empty()) continue;
    const Fd input = open_file(file, O_RDONLY);
    try {
      // Their output is not read: each leaves a process behind that holds the text, and would hold a pipe open.
      const auto code = Child(command, {{STDIN_FILENO, input.get()}}).wait_for(std::chrono::seconds(5));
      if (code == 0) return {true, "Copied to the clipboard with " + command.argv.front()};
      outcome.report = command.argv.front() + " failed";
    } catch (const Error&) {  // It is not installed.
    }
  }
  return outcome;
}

}  // namespace piso::terminal
