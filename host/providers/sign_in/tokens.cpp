#include "providers/sign_in/tokens.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include <poll.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/install_tree.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "config/own_auth_file.hpp"
#include "providers/failure.hpp"

namespace piso {
namespace {

constexpr Millis kRefreshMargin = std::chrono::minutes(5);

bool lasts(const Json& entry, Millis time) {
  return !string_field(entry, "access").empty() && integer_field(entry, "expires") > now_ms() + time.count();
}

/// Returns the line in which the process tells the outcome.
std::string run_refresh(const AgentDir& agent_dir, const std::string& provider, const std::stop_token& stop) {
  Pipe output = Pipe::open();
  Child child({.argv = {InstallTree::of_this_program().program(), "--agent-dir", agent_dir.root, "--no-approve", "auth",
                        "refresh", provider},
               .cwd = "/"},
              {{STDOUT_FILENO, output.write.get()}});
  const ScopeExit let_it_run([&] { child.detach(); });
  output.write = Fd();

  const Wakeup stopped;
  const std::stop_callback on_stop(stop, [&] { stopped.signal(); });
  std::array<pollfd, 2> sources{{{output.read.get(), POLLIN, 0}, {stopped.fd(), POLLIN, 0}}};
  while (poll(sources.data(), sources.size(), -1) < 0 && errno == EINTR) {
  }
  if (stop.stop_requested()) throw Error("the wait for a new token was stopped");
  std::array<char, 1024> buffer;
  return std::string(trim(read_some(output.read.get(), buffer)));
}

/// This process has the only copy of the new refresh token, and its lock keeps others from sending the old one.
void store_with_retries(const OwnAuthFile& file, const std::string& provider, const Json& entry, const Warn& tell) {
  constexpr int kSecondsOfTrying = 3600;
  for (int second = 0;; ++second) {
    try {
      return file.put(provider, entry);
    } catch (const Error& error) {
      if (second == kSecondsOfTrying) throw;
      if (second == 0) tell(fmt::format("{}; piso goes on trying to store the new token for an hour", error.what()));
    }
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

void refresh_under_lock(const AgentDir& agent_dir, const std::string& provider, const std::string& proxy,
                        const Warn& tell) {
  const OwnAuthFile file(agent_dir);
  Json entry = OwnAuthFile::entry(agent_dir, provider);
  if (lasts(entry, kRefreshMargin)) return;  // Another process came first.
  if (string_field(entry, "refresh").empty()) throw Error("piso is not signed in with {}", provider);
  file.put(provider, entry);  // If the file cannot be written, the token is better not spent.

  const JsonResponse response = post_form(string_field(entry, "tokenUrl"),
                                          {{"grant_type", "refresh_token"},
                                           {"client_id", string_field(entry, "clientId")},
                                           {"refresh_token", string_field(entry, "refresh")},
                                           {"resource", string_field(entry, "resource")}},
                                          proxy, {});
  if (response.succeeded()) {
    take_tokens(entry, response.body);
    return store_with_retries(file, provider, entry, tell);
  }
  const std::string reason = replace_all(reason_of_refusal(response), string_field(entry, "refresh"), "[hidden]");
  if (response.status == 401 ||
      (response.status == 400 && (contains(reason, "invalid_grant") || contains(reason, "refresh_token_")))) {
    entry["refresh"] = "";
    file.put(provider, entry);
  }
  throw Error("the refresh was refused with {}", reason);
}

}  // namespace

std::string access_token(const AgentDir& agent_dir, const std::string& provider, const std::stop_token& stop) {
  Json entry = OwnAuthFile::entry(agent_dir, provider);
  std::string outcome;
  if (!lasts(entry, kRefreshMargin) && !string_field(entry, "refresh").empty()) {
    outcome = run_refresh(agent_dir, provider, stop);
    entry = OwnAuthFile::entry(agent_dir, provider);
  }
  if (lasts(entry, Millis(0))) return string_field(entry, "access");
  if (string_field(entry, "refresh").empty()) {
    throw Error("the sign-in has ended{}; use /login {} or piso auth login {}", outcome.empty() ? "" : ": " + outcome,
                provider, provider);
  }
  throw ProviderFailure(Remedy::Retry, "the sign-in could not be renewed: " + outcome);
}

bool refresh_tokens(const AgentDir& agent_dir, const std::string& provider, const std::string& proxy,
                    const Warn& tell) {
  try {
    refresh_under_lock(agent_dir, provider, proxy, tell);
  } catch (const Error& error) {
    tell(error.what());
    return false;
  }
  tell(fmt::format("The sign-in with {} is valid.", provider));
  return true;
}

JsonResponse post_form(const std::string& url, const UrlFields& fields, const std::string& proxy,
                       const std::stop_token& stop) {
  const std::string form = encode_fields(fields);
  return fetch_json({url, {{"content-type", "application/x-www-form-urlencoded"}}, {form}}, proxy, stop);
}

std::string reason_of_refusal(const JsonResponse& response) {
  const Json& nested = field(response.body, "error");
  return one_line(fmt::format("HTTP {} {}{} {}{}", response.status, string_field(response.body, "error"),
                              string_field(nested, "code"), string_field(response.body, "error_description"),
                              string_field(nested, "message")),
                  300);
}

void take_tokens(Json& entry, const Json& answer) {
  constexpr std::int64_t kUsualSeconds = 3600;
  constexpr std::int64_t kYearSeconds = 365 * 86'400;
  if (string_field(answer, "access_token").empty()) throw Error("the service's answer has no access token");
  entry["type"] = "oauth";
  entry["access"] = answer["access_token"];
  entry["refresh"] = string_field(answer, "refresh_token", string_field(entry, "refresh"));
  entry["expires"] =
      now_ms() + 1000 * std::clamp<std::int64_t>(integer_field(answer, "expires_in", kUsualSeconds), 0, kYearSeconds);
}

}  // namespace piso
