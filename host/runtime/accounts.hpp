// Setting up a provider: what `/login`, `/logout` and `piso auth` share. Each function blocks, tells the user what it
// has done, and leaves the runtime using the result.
#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "providers/sign_in/authorization.hpp"
#include "runtime/runtime.hpp"

namespace piso {

struct AccountUser : AuthorizationUser {
  /// Like `ask`, but what is typed is not shown.
  std::function<std::optional<std::string>(const std::string& title, const std::stop_token&)> ask_secret;
};

/// Returns the id of the provider that `typed` names. If there is none, the Error does not repeat `typed`, which may be
/// a key in the wrong place.
std::string provider_for_login(Runtime& runtime, const std::string& typed);

/// These two return false if the user gives up. If `key` is empty, the user is asked for one.
bool log_in_with_key(Runtime& runtime, const std::string& provider, std::string key, const AccountUser& user,
                     const std::stop_token& stop);
bool log_in_with_browser(Runtime& runtime, const std::string& provider, const AccountUser& user,
                         const std::stop_token& stop);

void log_out(Runtime& runtime, const std::string& provider, const AccountUser& user);

struct LocalServerRequest {
  std::string address;
  std::string name;  ///< For the provider; if empty, it is named after the kind of server.
  std::string key;   ///< If it is empty and the server wants a key, the user is asked.
};

/// Saves a server and its models in models.json. Returns the provider's id, or no value if the user gives up.
std::optional<std::string> add_local_server(Runtime& runtime, LocalServerRequest request, const AccountUser& user,
                                            const std::stop_token& stop);

}  // namespace piso
