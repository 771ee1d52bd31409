// The answer can come in two ways, which race: the browser reaches the listener, on a thread of its own, or the user
// pastes the address, on the caller's. Whichever ends first stops the other.
#include "providers/sign_in/authorization.hpp"

#include <array>
#include <future>

#include <nettle/sha2.h>

#include "base/error.hpp"
#include "base/ids.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "providers/sign_in/redirect_listener.hpp"

namespace piso {
namespace {

constexpr std::chrono::minutes kSignInTimeout(10);

/// Tells the answer to this sign-in from that to an earlier one, and from a request that some page has forged.
struct ExpectedRedirect {
  std::string path;
  std::string state;

  bool operator()(const std::string& address) const {
    UrlFields query = query_of(address);
    return address.substr(0, address.find('?')).ends_with(path) && (state.empty() || query["state"] == state) &&
           !(query["code"].empty() && query["error"].empty());
  }
};

std::optional<std::string> await_paste(const ExpectedRedirect& is_expected, const AuthorizationUser& user,
                                       const std::stop_token& stop) {
  while (const auto pasted =
             user.ask("If the browser is on another machine, paste the address at which it ends", stop)) {
    std::string address = *pasted;
    std::erase_if(address, [](char c) { return contains(" \t\r\n\"'<>", {&c, 1}); });
    if (is_expected(address)) return address;
    user.tell(
        "That is not the answer to this sign-in. Copy the whole address from the browser, even if its page did not "
        "load.");
  }
  return std::nullopt;
}

std::optional<std::string> await_redirect(const std::optional<RedirectListener>& listener,
                                          const ExpectedRedirect& is_expected, const AuthorizationUser& user,
                                          const std::stop_token& stop) {
  const auto deadline = SteadyClock::now() + kSignInTimeout;
  std::stop_source done;
  const std::stop_callback on_stop(stop, [&] { done.request_stop(); });
  auto heard = std::async(std::launch::async, [&]() -> std::optional<std::string> {
    const ScopeExit end_paste([&] { done.request_stop(); });
    if (listener) return listener->await(is_expected, deadline, done.get_token());
    sleep_for(kSignInTimeout, done.get_token());
    return std::nullopt;
  });
  std::optional<std::string> address;
  {
    const ScopeExit end_listening([&] { done.request_stop(); });
    address = await_paste(is_expected, user, done.get_token());
  }
  if (!address) address = heard.get();
  if (!address && SteadyClock::now() >= deadline) {
    throw Error("the sign-in was not finished within {} minutes", kSignInTimeout.count());
  }
  return address;
}

}  // namespace

std::optional<Authorization> authorize(const AuthorizationRequest& request, const AuthorizationUser& user,
                                       const std::stop_token& stop) {
  std::optional<RedirectListener> listener;
  try {
    listener.emplace(request.port);
  } catch (const Error& error) {
    if (request.port == 0) throw;
    user.tell(fmt::format("piso {}. Another sign-in may be under way. End that one, or paste the address below.",
                          error.what()));
  }
  const std::string secret = random_hex(32);
  const ExpectedRedirect is_expected{request.has_state ? request.path : request.path + '/' + secret,
                                     request.has_state ? secret : ""};
  Authorization result{.verifier = random_hex(64),
                       .redirect_uri = fmt::format("http://127.0.0.1:{}{}", listener ? listener->port() : request.port,
                                                   is_expected.path)};

  UrlFields parameters = request.parameters;
  // A service may know the listener by another name, such as localhost.
  result.redirect_uri = parameters.try_emplace(request.redirect_parameter, result.redirect_uri).first->second;
  parameters["code_challenge"] = pkce_challenge(result.verifier);
  parameters["code_challenge_method"] = "S256";
  if (request.has_state) parameters["state"] = secret;
  user.show_page(request.url + (contains(request.url, "?") ? '&' : '?') + encode_fields(parameters));

  const std::optional<std::string> address = await_redirect(listener, is_expected, user, stop);
  if (!address) return std::nullopt;
  result.answer = query_of(*address);
  if (const std::string error = result.answer["error"]; !error.empty()) {
    throw Error("the sign-in was refused: {}", one_line(error + ' ' + result.answer["error_description"], 300));
  }
  result.answer.erase("error");
  return result;
}

void open_in_browser(const std::string& url) {
  const bool has_desktop = !(environment_variable("DISPLAY") + environment_variable("WAYLAND_DISPLAY")).empty();
  const std::string chosen = environment_variable("BROWSER");
  if (chosen.empty() && !has_desktop) return;
  try {
    Child({.argv = {chosen.empty() ? "xdg-open" : chosen, url}}, {}).detach();
  } catch (const Error&) {
    // The address is also on the screen.
  }
}

std::string pkce_challenge(std::string_view verifier) {
  sha256_ctx hash;
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest;
  sha256_init(&hash);
  sha256_update(&hash, verifier.size(), reinterpret_cast<const std::uint8_t*>(verifier.data()));
  sha256_digest(&hash, digest.size(), digest.data());
  const std::string base64 = base64_encode({reinterpret_cast<const char*>(digest.data()), digest.size()});
  return replace_all(replace_all(replace_all(base64, "+", "-"), "/", "_"), "=", "");
}

}  // namespace piso
