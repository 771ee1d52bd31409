// Programs that run to their end, programs with pipes, and background jobs.
#include <unistd.h>

#include "base/cancellation.hpp"
#include "plugins/background.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

Command command_of(const Call& call) {
  const Path cwd = call.path("cwd");
  return {.argv = strings_field(call.parameters, "argv"),
          .cwd = cwd.empty() ? call.runtime.workspace().cwd : cwd,
          .environment = environment_from_json(call["env"])};
}

Captured run_on_terminal(const Call& call, Command command) {
  command.new_session = false;
  Captured result;
  const auto run = [&] {
    const Redirections own{
        {STDIN_FILENO, STDIN_FILENO}, {STDOUT_FILENO, STDOUT_FILENO}, {STDERR_FILENO, STDERR_FILENO}};
    result.exit_code = Child(command, own).wait();
  };
  if (call.hub.subcommand != nullptr) {
    run();
  } else if (!call.runtime.ui()->lend_terminal(run)) {
    throw Error("only a subcommand or a session in the terminal can give a program the terminal");
  }
  return result;
}

Answer exec_program(const Call& call) {
  const Captured result =
      bool_field(call.parameters, "interactive")
          ? run_on_terminal(call, command_of(call))
          : run_process(command_of(call), {.timeout = duration_field(call.parameters, "timeoutMs"), .stop = call.stop});
  return Json{{"code", result.exit_code}, {"stdout", result.out}, {"stderr", result.err}, {"killed", result.killed}};
}

// ---- With pipes

Answer spawn_process(const Call& call) { return Json(call.plugin.children().start(command_of(call))); }

Answer write_process(const Call& call) {
  const auto process = call.plugin.children().find(integer_field(call.parameters, "id"));
  if (const std::string text = call.text("text"); !text.empty()) process->write(text, call.stop);
  if (bool_field(call.parameters, "close")) process->close_input();
  return {};
}

Answer read_process(const Call& call) {
  const auto process = call.plugin.children().find(integer_field(call.parameters, "id"));
  const Cancellation limit(call.stop, duration_field(call.parameters, "timeoutMs"));
  const auto [out, err, exit_code] = process->read(limit.token());
  return Json{{"stdout", out}, {"stderr", err}, {"exitCode", exit_code ? Json(*exit_code) : Json()}};
}

Answer close_process(const Call& call) {
  call.plugin.children().close(integer_field(call.parameters, "id"));
  return {};
}

// ---- Another piso in the background

Answer start_background(const Call& call) {
  return Json(
      start_background_job(call.hub, call.plugin, strings_field(call.parameters, "arguments"), call.text("handler")));
}

Answer wait_background(const Call& call) {
  const std::optional<int> code = call.plugin.jobs().wait(integer_field(call.parameters, "id"), call.stop);
  return code ? Json(*code) : Json();
}

Answer report_progress(const Call& call) {
  if (call.hub.selection.background) send_progress(to_raw(call["progress"]));
  return {};
}

constexpr Method kProcessMethods[] = {
    {"exec", exec_program, "argv cwd env timeoutMs interactive", kBlocks},
    {"spawn_process", spawn_process, "argv cwd env"},
    {"write_process", write_process, "id text close", kBlocks},
    {"read_process", read_process, "id timeoutMs", kBlocks},
    {"close_process", close_process, "id", kBlocks},
    {"start_background", start_background, "arguments handler"},
    {"wait_background", wait_background, "id", kBlocks},
    {"report_progress", report_progress, "progress"},
};

}  // namespace

std::span<const Method> process_methods() { return kProcessMethods; }

}  // namespace piso::plugins
