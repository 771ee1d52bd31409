#include <algorithm>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/scene.hpp"
#include "providers/sign_in/services.hpp"
#include "runtime/accounts.hpp"

namespace piso::terminal {
namespace {

AccountUser terminal_user(const CommandCall& call) {
  AccountUser user;
  user.tell = [&call](const std::string& text) { call.say(text); };
  user.ask = [&call](const std::string& title, const std::stop_token& stop) {
    return call.ui.ask({.title = title}, stop);
  };
  user.ask_secret = [&call](const std::string& title, const std::stop_token& stop) {
    return call.ui.ask({.title = title, .is_secret = true}, stop);
  };
  user.show_page = [&call](const std::string& url) {
    // On the screen it is broken into lines, which makes it hard to copy.
    call.ui.post([url](Scene& scene) { scene.tty.copy(url); });
    call.say("Open this page to sign in. The terminal was also asked to copy its address.\n" + url);
    open_in_browser(url);
  };
  return user;
}

/// Each of these returns the provider that is now set up, or no value if the user gave up.
std::optional<std::string> set_up_local_server(const CommandCall& call, const std::string& given) {
  const auto address =
      !given.empty() ? given
                     : call.ui.ask({.title = "Address of the server", .placeholder = "localhost:11434"}, call.stop);
  if (!address) return std::nullopt;
  return add_local_server(call.runtime, {*address}, terminal_user(call), call.stop);
}

std::optional<std::string> set_up_provider(const CommandCall& call, const std::string& provider, bool with_browser) {
  const bool is_done = with_browser ? log_in_with_browser(call.runtime, provider, terminal_user(call), call.stop)
                                    : log_in_with_key(call.runtime, provider, "", terminal_user(call), call.stop);
  return is_done ? std::optional(provider) : std::nullopt;
}

std::optional<std::string> set_up_named_provider(const CommandCall& call) {
  const std::string provider = provider_for_login(call.runtime, call.arguments);
  const std::string label(sign_in_label(provider));
  if (label.empty()) return set_up_provider(call, provider, false);
  const auto choice =
      call.ui.pick({.title = "Log in to " + provider, .items = {{label}, {"Enter an API key"}}}, call.stop);
  return choice ? set_up_provider(call, provider, choice->index == 0) : std::nullopt;
}

enum class Way { Key, ChatGpt, OpenRouter, Local, Mock };

std::optional<Way> pick_way(const CommandCall& call, const std::string& title, bool offers_mock) {
  Choices choices{.title = title,
                  .items = {{"Enter an API key", "Anthropic, OpenAI, Gemini and others"},
                            {std::string(sign_in_label("openai")), "your plan pays"},
                            {std::string(sign_in_label("openrouter")), "one account for many models"},
                            {"Use a local server", "Ollama, llama.cpp, LM Studio, vLLM"}}};
  if (offers_mock) choices.items.push_back({"Try the offline mock", "it only echoes"});
  const auto choice = call.ui.pick(std::move(choices), call.stop);
  return choice ? std::optional(static_cast<Way>(choice->index)) : std::nullopt;
}

std::optional<std::string> set_up_by(const CommandCall& call, Way way) {
  if (way == Way::Local) return set_up_local_server(call, "");
  if (way != Way::Key) return set_up_provider(call, way == Way::ChatGpt ? "openai" : "openrouter", true);
  const auto provider = call.ui.select("Provider", call.runtime.models().registry().providers(), call.stop);
  return provider ? set_up_provider(call, *provider, false) : std::nullopt;
}

/// Makes `set_up` happen, and then offers the provider's models unless the session is already served by it.
void set_up_and_offer(const CommandCall& call, const std::function<std::optional<std::string>()>& set_up) {
  ModelRegistry& registry = call.runtime.models().registry();
  const std::optional<ModelInfo> before = call.runtime.models().current();
  const bool had_model = before && registry.has_credentials(*before);
  const std::optional<std::string> provider = set_up();
  if (!provider || (before && before->provider == *provider)) return;
  std::vector<ModelInfo> models = registry.available();
  std::erase_if(models, [&](const ModelInfo& model) { return model.provider != *provider; });
  if (!models.empty()) pick_model(call, models, !had_model);
}

void log_in_command(const CommandCall& call) {
  set_up_and_offer(call, [&]() -> std::optional<std::string> {
    if (contains(call.arguments, ":")) return set_up_local_server(call, call.arguments);
    if (!call.arguments.empty()) return set_up_named_provider(call);
    const std::optional<Way> way = pick_way(call, "Log in", false);
    return way ? set_up_by(call, *way) : std::nullopt;
  });
}

void log_out_command(const CommandCall& call) {
  const ModelRegistry& registry = call.runtime.models().registry();
  std::vector<std::string> stored = registry.providers();
  std::erase_if(stored, [&](const std::string& id) { return !registry.status(id).key_origin.ends_with("auth.json"); });
  if (call.arguments.empty() && stored.empty()) return call.say("No key or sign-in is stored.");
  const auto provider = call.arguments.empty() ? call.ui.select("Log out of", stored, call.stop)
                                               : provider_for_login(call.runtime, call.arguments);
  if (provider) log_out(call.runtime, *provider, terminal_user(call));
}

constexpr BuiltinCommand kLoginCommands[] = {
    {"login", "Sign in, save an API key, or add a local server", log_in_command},
    {"logout", "Remove a stored key or sign-in", log_out_command},
};

}  // namespace

std::span<const BuiltinCommand> login_commands() { return kLoginCommands; }

void offer_models(const CommandCall& call) {
  const std::optional<Way> way = pick_way(call, "No model is set up yet", true);
  if (!way) return call.say("/login or /model sets one up later.");
  if (way == Way::Mock) return use_model(call, call.runtime.models().registry().resolve("mock"), false);
  set_up_and_offer(call, [&] { return set_up_by(call, *way); });
}

}  // namespace piso::terminal
