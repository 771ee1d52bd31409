#include "runtime/accounts.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "config/json_file.hpp"
#include "config/unsupported.hpp"
#include "providers/local_server.hpp"
#include "providers/sign_in/services.hpp"

namespace piso {
namespace {

/// Azure has either of two forms of address.
void set_address_variable(Environment& variables, const std::string& name, std::string_view value) {
  const bool is_azure_url = name == "AZURE_OPENAI_RESOURCE_NAME" && contains(value, "://");
  if (!is_azure_url && !is_plain_identifier(value)) throw Error("{} takes letters, digits, - and _", name);
  variables[is_azure_url ? "AZURE_OPENAI_BASE_URL" : name] = value;
}

/// A server that is already in models.json keeps its name. A new one is named after its kind, with a number if that
/// name is taken.
std::string name_for_server(const LocalServer& server, const Json& entries) {
  for (const auto& [name, entry] : entries.items()) {
    if (append_path(string_field(entry, "baseUrl"), "") == server.base_url) return name;
  }
  std::string name = server.kind;
  for (int number = 2; entries.contains(name); ++number) name = fmt::format("{}-{}", server.kind, number);
  return name;
}

/// Keeps whatever the user has added to the entry. Where the server did not tell a model's window, the one in the entry
/// is kept, and is copied back into `server`.
void merge_server(Json& entry, LocalServer& server) {
  if (!entry.is_object()) entry = Json::object();
  entry["baseUrl"] = server.base_url;
  entry.emplace("api", "openai-completions");
  entry.emplace("apiKey", "none");  // pi wants one.
  Json& listed = entry["models"];
  if (!listed.is_array()) listed = Json::array();
  for (LocalModel& model : server.models) {
    const auto known =
        std::find_if(listed.begin(), listed.end(), [&](const Json& it) { return string_field(it, "id") == model.id; });
    Json& fields = known != listed.end() ? *known : listed.emplace_back(Json{{"id", model.id}});
    if (model.is_window_assumed) model.context_window = integer_field(fields, "contextWindow", model.context_window);
    fields["contextWindow"] = model.context_window;
    if (model.reasoning) fields.emplace("reasoning", true);
    if (model.accepts_images) fields.emplace("input", Json::array({"text", "image"}));
  }
}

std::string describe_server(const LocalServer& server, const std::string& name, const Path& file) {
  constexpr std::int64_t kLeastForCoding = 16'384;
  std::string text = fmt::format("Saved in {}:", file.native());
  for (const LocalModel& model : server.models) {
    text += fmt::format("\n  {}/{}, with a window of {} tokens{}", name, one_line(model.id, 200), model.context_window,
                        model.is_window_assumed ? " (not confirmed by the server)" : "");
  }
  if (std::ranges::any_of(server.models, &LocalModel::is_window_assumed)) {
    text += "\nTo get a real window, load the model and add the server again, or set contextWindow in that file.";
  }
  if (std::ranges::all_of(server.models,
                          [](const LocalModel& model) { return model.context_window < kLeastForCoding; })) {
    text += fmt::format("\nCoding goes better with {} tokens or more{}.", kLeastForCoding,
                        server.kind == "ollama" ? ", which OLLAMA_CONTEXT_LENGTH sets for the server" : "");
  }
  return text;
}

}  // namespace

std::string provider_for_login(Runtime& runtime, const std::string& typed) {
  const std::vector<std::string> providers = runtime.models().registry().providers();
  if (std::ranges::count(providers, typed) > 0) return typed;
  if (std::ranges::count(providers, to_lower(typed)) > 0) return to_lower(typed);
  if (const std::string why = why_unsupported(typed); !why.empty()) throw Error("{}", why);
  const auto meant = nearest_spelling(typed, providers);
  throw Error("there is no such provider{}; piso auth list shows them",
              meant ? fmt::format(" (did you mean {}?)", *meant) : "");
}

bool log_in_with_key(Runtime& runtime, const std::string& provider, std::string key, const AccountUser& user,
                     const std::stop_token& stop) {
  ModelRegistry& registry = runtime.models().registry();
  if (key.empty()) key = user.ask_secret("API key for " + provider, stop).value_or("");
  if (trim(key).empty()) return false;
  Environment variables;
  for (const std::string& name : registry.status(provider).missing_variables) {
    const auto value = user.ask(provider == "azure" ? "Name or address of the Azure resource" : name, stop);
    if (!value) return false;
    set_address_variable(variables, name, trim(*value));
  }
  const Path file = registry.save_api_key(provider, key, variables);
  runtime.models().refresh();
  user.tell("The key is in " + file.native());
  return true;
}

bool log_in_with_browser(Runtime& runtime, const std::string& provider, const AccountUser& user,
                         const std::stop_token& stop) {
  const AgentDir& agent_dir = runtime.workspace().agent_dir;
  if (!sign_in(provider, agent_dir, runtime.settings()->http_proxy, user, stop)) return false;
  runtime.models().refresh();
  user.tell("Signed in. The credential is in " + agent_dir.own_auth_file().native());
  if (!contains(runtime.models().registry().status(provider).key_origin, "piso/auth.json")) {
    user.tell("It is not used while OPENAI_BASE_URL names another server, or --api-key gives a key.");
  }
  return true;
}

void log_out(Runtime& runtime, const std::string& provider, const AccountUser& user) {
  ModelRegistry& registry = runtime.models().registry();
  const std::optional<Path> file = registry.forget_credentials(provider);
  runtime.models().refresh();
  user.tell(file ? fmt::format("Removed {} from {}. It stays valid until you revoke it with the service.", provider,
                               file->native())
                 : fmt::format("There is no key or sign-in of {} that piso can remove.", provider));
  const std::string origin = registry.status(provider).key_origin;
  if (!origin.empty()) user.tell(fmt::format("{} still has a key from {}.", provider, origin));
}

std::optional<std::string> add_local_server(Runtime& runtime, LocalServerRequest request, const AccountUser& user,
                                            const std::stop_token& stop) {
  ModelRegistry& registry = runtime.models().registry();
  if (!request.name.empty()) {
    const bool is_built_in = std::ranges::count(registry.providers(), request.name) > 0 &&
                             !registry.status(request.name).key_variable.empty();
    if (is_built_in || request.name == "mock" || !is_plain_identifier(request.name)) {
      throw Error("the server needs a name of letters, digits, - and _ that no built-in provider has");
    }
  }
  const std::string proxy = runtime.settings()->http_proxy;
  std::optional<LocalServer> server = survey_local_server(request.address, request.key, proxy, stop);
  if (!server) {
    request.key = trim(user.ask_secret("API key of the server", stop).value_or(""));
    if (request.key.empty()) return std::nullopt;
    server = survey_local_server(request.address, request.key, proxy, stop);
  }

  const Path file = runtime.workspace().agent_dir / "models.json";
  update_json_file(file, [&](Json& models) {
    if (request.name.empty()) request.name = name_for_server(*server, field(models, "providers"));
    merge_server(models["providers"][request.name], *server);
  });
  if (!request.key.empty()) registry.save_api_key(request.name, request.key);
  runtime.models().refresh();
  user.tell(describe_server(*server, request.name, file));
  return request.name;
}

}  // namespace piso
