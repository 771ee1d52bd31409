#include <algorithm>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {
namespace {

constexpr const char* kSaveKey = "ctrl+s";
constexpr const char* kSaveHint = "Ctrl+S makes it the default";

void use_model(const CommandCall& call, const ModelChoice& choice, bool as_default) {
  call.runtime.models().select(choice);
  if (as_default) {
    call.runtime.change_setting("defaultProvider", choice.model.provider);
    call.runtime.change_setting("defaultModel", choice.model.id);
  }
  call.say(fmt::format("Model: {}{}", choice.model.reference(), as_default ? ", now the default" : ""));
}

void pick_model(const CommandCall& call, const std::vector<ModelInfo>& models, bool as_default) {
  const std::optional<ModelInfo> current = call.runtime.models().current();
  Choices choices{.title = "Model", .other_key = kSaveKey, .other_hint = as_default ? "" : kSaveHint};
  for (const ModelInfo& model : models) {
    if (current && model.reference() == current->reference()) choices.selected = choices.items.size();
    choices.items.push_back(
        {model.reference(), short_count(model.context_window) + (model.reasoning ? " thinking" : "")});
  }
  const std::optional<Choice> choice = call.ui.pick(std::move(choices), call.stop);
  if (choice && choice->index < models.size()) {
    use_model(call, {models[choice->index]}, as_default || choice->by_other_key);
  }
}

void change_model(const CommandCall& call) {
  ModelRegistry& registry = call.runtime.models().registry();
  const std::vector<ModelInfo> models = registry.available();
  models.empty() ? offer_models(call) : pick_model(call, models, false);
}

void change_thinking(const CommandCall& call) {
  ModelSelection& models = call.runtime.models();
  const ModelInfo model = models.required();
  if (!model.reasoning) throw Error("{} has no thinking levels", model.reference());
  const std::vector<ThinkingLevel> levels = model.thinking_levels();
  Choices choices{.title = "Thinking level", .other_key = kSaveKey, .other_hint = kSaveHint};
  for (const ThinkingLevel level : levels) {
    if (level == models.thinking()) choices.selected = choices.items.size();
    choices.items.push_back({std::string(name_of(level))});
  }
  const std::optional<Choice> choice = call.ui.pick(std::move(choices), call.stop);
  if (!choice || choice->index == levels.size()) return;
  models.set_thinking(levels[choice->index]);
  if (choice->by_other_key) call.runtime.change_setting("defaultThinkingLevel", name_of(models.thinking()));
  call.say(fmt::format("Thinking: {}", name_of(models.thinking())));
}

void log_in(const CommandCall& call) {
  ModelRegistry& registry = call.runtime.models().registry();
  const std::vector<std::string> providers = registry.providers();
  const auto provider = call.arguments.empty() ? call.ui.select("Provider", providers, call.stop) : call.arguments;
  if (!provider) return;
  // Not repeated in the message: it may be a key that was typed in the wrong place.
  if (std::ranges::count(providers, *provider) == 0) throw Error("/login takes one of {}", join(providers, ", "));
  const auto key = call.ui.ask({.title = "API key for " + *provider, .is_secret = true}, call.stop);
  if (!key || trim(*key).empty()) return;
  registry.save_api_key(*provider, std::string(trim(*key)));
  call.say("The key is in " + short_path(call.runtime.workspace().agent_dir / "auth.json"));

  const std::optional<ModelInfo> current = call.runtime.models().current();
  if (current && registry.has_credentials(*current)) return call.runtime.models().disconnect();
  std::vector<ModelInfo> models = registry.available();
  std::erase_if(models, [&](const ModelInfo& model) { return model.provider != *provider; });
  if (!models.empty()) pick_model(call, models, true);
}

constexpr BuiltinCommand kModelCommands[] = {
    {"model", "", change_model},
    {"thinking", "", change_thinking},
    {"login", "Save a provider's API key", log_in},
};

}  // namespace

std::span<const BuiltinCommand> model_commands() { return kModelCommands; }

void offer_models(const CommandCall& call) {
  const auto choice = call.ui.pick({.title = "No model is set up yet",
                                    .items = {{"Enter an API key", "Anthropic, OpenAI, Gemini and others"},
                                              {"Use a local server", "llama.cpp, Ollama, vLLM"},
                                              {"Try the offline mock", "it only echoes"}}},
                                   call.stop);
  if (!choice) return call.say("/login or /model sets one up later.");
  if (choice->index == 0) return log_in({call.runtime, call.ui, "", call.stop});
  if (choice->index == 2) return use_model(call, call.runtime.models().registry().resolve("mock"), false);
  call.say(
      fmt::format("Put this into {}, with your server's address and model, then type /reload:\n{}",
                  short_path(call.runtime.workspace().agent_dir / "models.json"),
                  R"({"providers": {"local": {"baseUrl": "http://localhost:8080/v1", "api": "openai-completions", )"
                  R"("apiKey": "none", "models": [{"id": "MODEL"}]}}})"));
}

}  // namespace piso::terminal
