#include "config/model_registry.hpp"

#include "base/json.hpp"
#include "config/embedded.hpp"
#include "config/provider_files.hpp"
#include "scratch_home.hpp"
#include "support/catch.hpp"

namespace piso {
namespace {

struct Models : ScratchHome {
  ModelRegistry registry() const { return {agent_dir, warn}; }
  void providers(const std::string& entries) const { user_file("models.json", "{\"providers\": {" + entries + "}}"); }
  void local(const std::string& fields) const {
    providers(R"("local": {"baseUrl": "http://localhost/v1/", "models": [{"id": "qwen:8b"}], )" + fields + "}");
  }
  std::string found(std::string_view typed) const { return registry().resolve(typed).model.reference(); }
  Credentials credentials(std::string_view typed) const {
    const ModelRegistry models = registry();
    return models.credentials(models.resolve(typed).model);
  }
};

}  // namespace

TEST_CASE_METHOD(Models, "each provider of the catalog is valid, and works with its variable alone") {
  CHECK_FALSE(registry().default_model({}));
  for (const char* name : {"AZURE_OPENAI_RESOURCE_NAME", "CLOUDFLARE_ACCOUNT_ID", "CLOUDFLARE_GATEWAY_ID"})
    set_variable(name, "x");
  const Json catalog = parse_json(embedded_file("providers.json"));
  for (const auto& [id, entry] : catalog.items()) {
    INFO(id);
    Json definition = entry;
    definition["models"] = parse_json(embedded_file(id + ".json"));
    CHECK_NOTHROW(check_provider_definition(id, definition));

    for (const Json& variable : entry["apiKeyVariable"]) {
      set_variable(variable.get<std::string>(), "key-" + id);
      const ModelRegistry models = registry();
      const ModelInfo model = models.default_model({.default_provider = id}).value();
      CHECK(model.reference() == id + '/' + string_field(entry, "preferredModel"));
      CHECK(models.credentials(model).api_key == "key-" + id);
      CHECK_THAT(model.base_url, has_text("https://") && !has_text("{"));
      set_variable(variable.get<std::string>(), "");
    }
  }
}

TEST_CASE_METHOD(Models, "a model is found by what people type") {
  set_variable("ANTHROPIC_API_KEY", "k");
  set_variable("GROQ_API_KEY", "k");
  local("");
  CHECK(found("qwen:8b") == "local/qwen:8b");
  CHECK(found("claude-opus-5") == "anthropic/claude-opus-5");
  CHECK(found("Sonnet") == "anthropic/claude-sonnet-5-5");
  CHECK(found("haiku-4") == "anthropic/claude-haiku-4-5");
  CHECK(found("openai/gpt-oss-20b") == "groq/openai/gpt-oss-20b");
  CHECK(found("mock") == "mock/mock");
  CHECK(registry().resolve("mock/a/script.json").model.id == "a/script.json");
  CHECK(registry().resolve("local/qwen:8b:high").thinking == ThinkingLevel::High);
  CHECK(warned().empty());

  CHECK(found("local/other") == "local/other");
  CHECK(found("claude-next") == "anthropic/claude-next");
  CHECK(warnings.size() == 2);
  CHECK_THROWS_WITH(found("qewn:8b"), has_text("did you mean qwen:8b?"));
  CHECK_THROWS_WITH(found("antropic/x"), has_text("did you mean anthropic?"));
}

TEST_CASE_METHOD(Models, "patterns match available models, once each and in order") {
  set_variable("DEEPSEEK_API_KEY", "k");
  const auto choices = registry().match({"*-pro:high", "deepseek/*", "claude-*", "gpt-5"});
  REQUIRE(choices.size() == 2);
  CHECK(choices[0].model.id == "deepseek-v4-pro");
  CHECK(choices[0].thinking == ThinkingLevel::High);
  CHECK(choices[1].model.id == "deepseek-flash");
}

TEST_CASE_METHOD(Models, "models.json changes a built-in provider and keeps the rest of it") {
  providers(R"("deepseek": {"baseUrl": "https://proxy/", "compat": {"supportsStore": true},
                            "modelOverrides": {"deepseek-flash": {"contextWindow": 5, "cost": {"input": 9}}}})");
  const ModelInfo model = registry().resolve("deepseek/deepseek-flash").model;
  CHECK(model.base_url == "https://proxy");
  CHECK(model.context_window == 5);
  CHECK(model.price.input == 9);
  CHECK(model.price.output > 0);
  CHECK_THAT(model.compat.text, has_text(R"("supportsStore":true)") && has_text("thinkingFormat"));
}

TEST_CASE_METHOD(Models, "a model that is looked up alone is the one in the list") {
  set_variable("FIREWORKS_API_KEY", "k");
  const ModelRegistry models = registry();
  REQUIRE(models.available().size() > 10);
  for (const ModelInfo& listed : models.available()) {
    CHECK(to_json(models.resolve_saved(listed.id, listed.provider).model) == to_json(listed));
  }
  CHECK(warned().empty());
}

TEST_CASE_METHOD(Models, "a variable that is set for another purpose does not take over from the user's server") {
  set_variable("HF_TOKEN", "k");
  CHECK(registry().default_model({})->provider == "huggingface");
  local("");
  CHECK(registry().default_model({})->provider == "local");
  set_variable("OPENAI_BASE_URL", "http://localhost/v1");
  CHECK(found("moonshotai/Kimi-K2.7-Code") == "openai/moonshotai/Kimi-K2.7-Code");
}

TEST_CASE_METHOD(Models, "a server of the user's may have the name of a built-in provider") {
  providers(R"("nvidia": {"baseUrl": "http://localhost/v1", "models": [{"id": "mine"}]})");
  CHECK(registry().default_model({})->reference() == "nvidia/mine");
}

TEST_CASE_METHOD(Models, "a model that is not listed is like the preferred one, without its prices") {
  const ModelInfo model = registry().resolve_saved("claude-opus", "anthropic").model;
  CHECK(model.id == "claude-opus");
  CHECK(model.reasoning);
  CHECK(model.context_window == registry().resolve("", "anthropic").model.context_window);
  CHECK(model.price.total() == 0);
}

TEST_CASE_METHOD(Models, "pi's lists count only if they are newer, and a broken file is named") {
  set_variable("GROQ_API_KEY", "k");
  const auto window = [&](const std::string& modified) {
    user_file("models-store.json",
              R"({"groq": {"lastModified": )" + modified +
                  R"(, "models": [{"id": "openai/gpt-oss-20b", "contextWindow": 7, "maxTokens": 7}]}})");
    return registry().resolve("groq/openai/gpt-oss-20b").model.context_window;
  };
  CHECK(window("4000000000000") == 7);
  CHECK(window("1000") > 7);
  CHECK(warned().empty());
  CHECK(window("{") > 7);
  CHECK_THAT(warned(), has_text("models-store.json"));
}

TEST_CASE_METHOD(Models, "each form of Azure's address leads to its v1 API") {
  set_variable("AZURE_OPENAI_BASE_URL", GENERATE("https://r.openai.azure.com", "https://r.openai.azure.com/openai/",
                                                 "https://r.openai.azure.com/openai/responses?api-version=2025-04-01"));
  CHECK(registry().resolve("", "azure").model.base_url == "https://r.openai.azure.com/openai/v1?api-version=v1");
}

TEST_CASE_METHOD(Models, "a region of OpenAI keeps its own format") {
  set_variable("OPENAI_BASE_URL", "https://eu.api.openai.com/v1");
  CHECK(registry().resolve("", "openai").model.api == "openai-responses");
}

TEST_CASE_METHOD(Models, "a provider that piso lacks is refused with the way round") {
  CHECK_THROWS_WITH(found("amazon-bedrock/any"), has_text("Bedrock API key"));
  CHECK_THROWS_WITH(registry().default_model({.default_provider = "google-vertex"}), has_text("GEMINI_API_KEY"));
}

TEST_CASE_METHOD(Models, "OPENAI_BASE_URL takes any id as it is, and needs no key") {
  set_variable("OPENAI_BASE_URL", "http://localhost:8080/v1");
  const std::string id = GENERATE("m", "Qwen/Qwen3-8B", "deepseek/deepseek-chat", "gpt-4o");
  const ModelInfo model = registry().resolve(id).model;
  CHECK(model.reference() == "openai/" + id);
  CHECK(model.api == "openai-completions");
  CHECK(model.base_url == "http://localhost:8080/v1");
  CHECK(registry().credentials(model).api_key.empty());
  CHECK(warned().empty());
}

TEST_CASE_METHOD(Models, "keys come in pi's order") {
  CHECK_THROWS_WITH(credentials("xai/grok-4.7"), has_text("set XAI_API_KEY"));
  set_variable("XAI_API_KEY", "variable\r");
  CHECK(credentials("xai/grok-4.7").api_key == "variable");
  providers(R"("xai": {"apiKey": "models"})");
  CHECK(credentials("xai/grok-4.7").api_key == "models");
  user_file("auth.json", R"({"xai": {"type": "api_key", "key": "$K", "env": {"K": "auth"}}})");
  CHECK(credentials("xai/grok-4.7").api_key == "auth");
  ModelRegistry models = registry();
  models.set_api_key("xai", "!a$HOME");
  models.reload();
  CHECK(models.credentials(models.resolve("xai/grok-4.7").model).api_key == "!a$HOME");
}

TEST_CASE_METHOD(Models, "a key may be text, a variable or a command") {
  set_variable("MY_KEY", "k");
  const auto key = [&](const std::string& expression) {
    local("\"apiKey\": " + dump_json(expression));
    return credentials("qwen:8b").api_key;
  };
  CHECK(key("MY_KEY") == "MY_KEY");
  CHECK(key("$MY_KEY-${MY_KEY}x$$MY_KEY$!$1${") == "k-kx$MY_KEY!$1${");
  CHECK(key("!echo ' out '") == "out");
  CHECK_THROWS_WITH(key("!echo locked >&2; exit 3"), has_text("exit code 3: locked"));
  CHECK_THROWS_WITH(key("!printf 'sk-1\\nX: y'"), has_text("line break") && !has_text("sk-1"));
  CHECK_THROWS_WITH(key("$PISO_UNSET"), has_text("$PISO_UNSET, which is not set"));
  CHECK(registry().available().empty());
}

TEST_CASE_METHOD(Models, "a command runs for each request from models.json, and once from auth.json") {
  const std::string counter = R"("!echo >> ~/runs; wc -l < ~/runs")";
  local("\"apiKey\": " + counter);
  ModelRegistry models = registry();
  const ModelInfo model = models.available().at(0);
  CHECK(models.credentials(model).api_key == "1");
  CHECK(models.credentials(model).api_key == "2");
  user_file("auth.json", R"({"local": {"type": "api_key", "key": )" + counter + "}}");
  models.reload();
  CHECK(models.credentials(model).api_key == "3");
  CHECK(models.credentials(model).api_key == "3");
}

TEST_CASE_METHOD(Models, "an OAuth login is reported, left alone, and never replaced by a billed key") {
  const std::string auth = R"({"anthropic": {"type": "oauth", "access": "a"}, "openai-codex": {"type": "oauth"}})";
  user_file("auth.json", auth);
  set_variable("ANTHROPIC_API_KEY", "billed");
  set_variable("OPENROUTER_API_KEY", "billed");
  for (const char* typed : {"opus", "claude-opus-5", "anthropic/claude-opus-5", "openai-codex/gpt-5"}) {
    CHECK_THROWS_WITH(credentials(typed), has_text("OAuth login"));
  }
  CHECK(registry().default_model({.default_provider = "anthropic"})->provider == "anthropic");
  CHECK(registry().default_model({})->provider == "openrouter");
  CHECK_THAT(warned(), has_text("OAuth login for anthropic"));
  CHECK(registry().save_api_key("anthropic", "chosen") == agent_dir.own_auth_file());
  CHECK(credentials("opus").api_key == "chosen");
  CHECK(dir.read("agent/auth.json") == auth);
}

TEST_CASE_METHOD(Models, "a saved key is private and comes back as it was typed") {
  const Path file = user_file("auth.json", R"({"other": {"type": "oauth", "access": "a"}})");
  registry().save_api_key("groq", " !k$HOME\n");
  CHECK(credentials("groq/openai/gpt-oss-20b").api_key == "!k$HOME");
  CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK_THAT(dir.read("agent/auth.json"), has_text(R"("access": "a")"));
}

TEST_CASE_METHOD(Models, "a failed reload keeps the models, and a plugin's provider outlives a good one") {
  local("");
  ModelRegistry models = registry();
  models.add_provider("extra", parse_json(R"({"baseUrl": "http://x", "apiKey": "k", "authHeader": true,
    "headers": {"A": "1", "B": "1"}, "models": [{"id": "e", "headers": {"B": "2"}}]})"));
  models.reload();
  CHECK(models.credentials(models.resolve("extra/e").model).headers ==
        std::map<std::string, std::string>{{"A", "1"}, {"B", "2"}, {"Authorization", "Bearer k"}});
  user_file("models.json", "{");
  CHECK_THROWS(models.reload());
  CHECK(models.available().size() == 2);
  models.remove_provider("extra");
  CHECK(models.available().size() == 1);
  CHECK_THROWS_WITH(models.add_provider("bad", parse_json(R"({"models": [{}]})")),
                    has_text("models[0].id is required"));
}

}  // namespace piso
