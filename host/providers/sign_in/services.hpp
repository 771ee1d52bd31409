// The services that let any program sign a user in under that program's own name.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

#include "config/agent_dir.hpp"
#include "providers/sign_in/authorization.hpp"

namespace piso {

/// What to call the provider's sign-in in a menu; empty if it has none.
std::string_view sign_in_label(std::string_view provider);

/// Signs in with a provider that has a label, and stores the result in piso/auth.json. False if the user gave up.
bool sign_in(const std::string& provider, const AgentDir& agent_dir, const std::string& proxy,
             const AuthorizationUser& user, const std::stop_token& stop);

}  // namespace piso
