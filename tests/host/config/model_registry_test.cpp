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
  const Json catalog = parse_json(embedded_file("providers.json"));
  for (const auto& [id, entry] : catalog.items()) {
    INFO(id);
    Json definition = entry;
    definition["models"] = parse_json(embedded_file(id + ".json"));
    CHECK_NOTHROW(check_provider_definition(id, definition));

    set_variable(string_field(entry, "apiKeyVariable"), "key-" + id);
    const ModelInfo model = registry().default_model({}).value();
    CHECK(model.reference() == id + '/' + string_field(entry, "preferredModel"));
    CHECK(model.price.output > 0);
    CHECK(registry().credentials(model).api_key == "key-" + id);
    set_variable(string_field(entry, "apiKeyVariable"), "");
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

TEST_CASE_METHOD(Models, "pi's entry for Google's own format goes to its compatible endpoint") {
  providers(R"("g": {"baseUrl": "https://generativelanguage.googleapis.com/v1beta", "api": "google-generative-ai",
                     "models": [{"id": "gemma"}]})");
  const ModelInfo model = registry().resolve("g/gemma").model;
  CHECK(model.api == "openai-completions");
  CHECK(model.base_url == "https://generativelanguage.googleapis.com/v1beta/openai");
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
  CHECK_THROWS_WITH(registry().save_api_key("anthropic", "k"), has_text("OAuth"));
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
