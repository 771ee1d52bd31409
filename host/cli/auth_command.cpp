#include "cli/auth_command.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "frontends/console.hpp"
#include "providers/sign_in/services.hpp"
#include "providers/sign_in/tokens.hpp"
#include "runtime/accounts.hpp"

namespace piso {
namespace {

void write_to_user(const std::string& text) { std::ignore = write_all(STDERR_FILENO, strip_controls(text)); }

/// No value at the end of the input, or once `stop` is requested.
std::optional<std::string> read_answer(const std::string& title, const std::stop_token& stop) {
  constexpr std::size_t kMaxAnswerBytes = 64 << 10;
  write_to_user(title + ": ");
  const Wakeup stopped;
  const std::stop_callback on_stop(stop, [&] { stopped.signal(); });
  std::array<pollfd, 2> sources{{{STDIN_FILENO, POLLIN, 0}, {stopped.fd(), POLLIN, 0}}};
  std::string line;
  // Byte by byte, so that the next answer stays in a pipe.
  for (char byte = 0; !line.ends_with('\n') && !stop.stop_requested();) {
    if (::poll(sources.data(), sources.size(), -1) <= 0 || sources[0].revents == 0) continue;
    if (read_some(STDIN_FILENO, {&byte, 1}).empty()) break;
    line += byte;
    if (line.size() > kMaxAnswerBytes) throw Error("the answer is longer than {} KiB", kMaxAnswerBytes >> 10);
  }
  if (::isatty(STDIN_FILENO) == 0 || !line.ends_with('\n')) write_to_user("\n");
  if (line.empty() || stop.stop_requested()) return std::nullopt;
  return std::string(trim(without_bom(line)));
}

std::optional<std::string> read_secret(const std::string& title, const std::stop_token& stop) {
  termios usual{};
  if (::tcgetattr(STDIN_FILENO, &usual) != 0) return read_answer(title, stop);
  termios silent = usual;
  silent.c_lflag = (silent.c_lflag & ~static_cast<tcflag_t>(ECHO)) | ECHONL;
  ::tcsetattr(STDIN_FILENO, TCSANOW, &silent);
  const ScopeExit restore([&] { ::tcsetattr(STDIN_FILENO, TCSANOW, &usual); });
  return read_answer(title, stop);
}

AccountUser console_user(bool opens_browser) {
  AccountUser user;
  user.tell = [](const std::string& text) { print_out(text + '\n'); };
  user.ask = read_answer;
  user.ask_secret = read_secret;
  user.show_page = [opens_browser](const std::string& url) {
    print_out(fmt::format("Open this page to sign in:\n{}\n", url));
    if (opens_browser) open_in_browser(url);
  };
  return user;
}

void log_in_from_console(Runtime& runtime, const std::string& provider, const CommandLine& line,
                         const std::stop_token& stop) {
  AccountUser user = console_user(!line.subcommand_flags.contains("no-browser"));
  if (line.wants_api_key || !line.options.api_key.empty() || sign_in_label(provider).empty()) {
    if (!log_in_with_key(runtime, provider, line.options.api_key, user, stop)) {
      throw Error("an answer is missing, so nothing was saved");
    }
    return;
  }
  user.ask = [](const std::string& title, const std::stop_token& ended) {
    auto pasted = read_answer(title, ended);
    if (!pasted) wait_for_stop(ended);  // With no input, the browser may still come back.
    return pasted;
  };
  if (!log_in_with_browser(runtime, provider, user, stop)) throw Error("the sign-in was stopped");
}

void add_server_from_console(Runtime& runtime, const LocalServerRequest& request, const std::stop_token& stop) {
  const std::optional<std::string> name = add_local_server(runtime, request, console_user(false), stop);
  if (!name) throw Error("the server wants a key, so nothing was saved");
  const ModelInfo first = runtime.models().registry().resolve("", *name).model;
  if (runtime.settings()->default_model.empty() && runtime.settings()->default_provider.empty()) {
    runtime.change_setting("defaultProvider", first.provider);
    runtime.change_setting("defaultModel", first.id);
    print_out(fmt::format("{} is now the default model.\n", first.reference()));
  } else {
    print_out(fmt::format("To use it: piso --model {}\n", first.reference()));
  }
}

std::string list_providers(const ModelRegistry& registry) {
  std::string table;
  for (const std::string& id : registry.providers()) {
    const ProviderStatus status = registry.status(id);
    const std::string state = !status.is_configured       ? "not set up; its variable is " + status.key_variable
                              : !status.problem.empty()   ? status.problem
                              : status.key_origin.empty() ? "ready, without a key"
                                                          : "ready, with the key from " + status.key_origin;
    table += fmt::format("{:30} {}\n", id, state);
  }
  return table;
}

int check_provider(const ProviderStatus& status, bool as_json) {
  const bool is_ready = status.problem.empty();
  Json report{{"status", is_ready ? "ready" : "not_ready"}, {"provider", status.id}};
  set_if_any(report, is_ready ? "source" : "reason", is_ready ? status.key_origin : status.problem);
  print_out((as_json ? dump_json(report) : is_ready ? "ready" : status.problem) + '\n');
  return is_ready ? 0 : 1;
}

}  // namespace

int run_auth_command(Runtime& runtime, const CommandLine& line, const std::stop_token& stop) {
  const std::vector<std::string>& words = line.words;
  const std::string action = words.empty() ? "list" : words[0];
  const std::string subject = words.size() > 1 ? words[1] : line.options.provider;
  const bool has_subject = !subject.empty() && words.size() <= 2;
  if (action == "list" && words.size() <= 1) {
    print_out(list_providers(runtime.models().registry()));
  } else if (action == "local" && (words.size() == 2 || words.size() == 3)) {
    add_server_from_console(runtime, {words[1], words.size() == 3 ? words[2] : "", line.options.api_key}, stop);
  } else if (action == "login" && has_subject) {
    log_in_from_console(runtime, provider_for_login(runtime, subject), line, stop);
  } else if (action == "logout" && has_subject) {
    log_out(runtime, provider_for_login(runtime, subject), console_user(false));
  } else if (action == "check" && has_subject) {
    return check_provider(runtime.models().registry().status(provider_for_login(runtime, subject)),
                          line.subcommand_flags.contains("json"));
  } else if (action == "refresh" && has_subject) {
    // Whoever waits for the line may have gone, and that must not end the work.
    const Warn tell = [](const std::string& outcome) { std::ignore = write_all(STDOUT_FILENO, outcome + '\n'); };
    return refresh_tokens(runtime.workspace().agent_dir, subject, runtime.settings()->http_proxy, tell) ? 0 : 1;
  } else {
    throw Error("usage: piso auth {}", line.subcommand->usage);
  }
  return 0;
}

}  // namespace piso
