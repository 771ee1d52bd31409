// The tokens of a sign-in. Each refresh uses up the refresh token and brings the next, so one that is interrupted or
// done twice would sign the user out. A refresh therefore runs in a process of its own, which outlives an abort or the
// end of piso, and under the lock of piso/auth.json.
#pragma once

#include <stop_token>
#include <string>

#include "base/warn.hpp"
#include "config/agent_dir.hpp"
#include "providers/http/fetch.hpp"
#include "providers/http/url.hpp"

namespace piso {

/// Returns a valid access token. Throws an Error if the user has to sign in again, and a ProviderFailure that calls
/// for a retry if a refresh has failed in another way.
std::string access_token(const AgentDir& agent_dir, const std::string& provider, const std::stop_token& stop);

/// The work of that process, `piso auth refresh`. It tells the outcome in one line. If the new tokens cannot be
/// written it tells that, and goes on trying. Returns whether the stored token is fresh.
bool refresh_tokens(const AgentDir& agent_dir, const std::string& provider, const std::string& proxy, const Warn& tell);

JsonResponse post_form(const std::string& url, const UrlFields& fields, const std::string& proxy,
                       const std::stop_token& stop);
/// What a token endpoint has said of a failure, in one line.
std::string reason_of_refusal(const JsonResponse& response);
/// Puts a token endpoint's answer into an entry of piso/auth.json. Throws an Error if it has no access token.
void take_tokens(Json& entry, const Json& answer);

}  // namespace piso
