#include <algorithm>

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {
namespace {

constexpr const char* kSaveEffect = "makes it the default";

void change_model(const CommandCall& call) {
  ModelRegistry& registry = call.runtime.models().registry();
  const std::vector<ModelInfo> models = registry.available();
  if (models.empty()) return offer_models(call);
  pick_model(call, models, false);
}

void change_thinking(const CommandCall& call) {
  ModelSelection& models = call.runtime.models();
  const ModelInfo model = models.required();
  if (!model.reasoning) throw Error("{} has no thinking levels", model.reference());
  const std::vector<ThinkingLevel> levels = model.thinking_levels();
  Choices choices{.title = "Thinking level", .actions = {{"app.thinking.save", kSaveEffect}}};
  for (const ThinkingLevel level : levels) {
    if (level == models.thinking()) choices.selected = choices.items.size();
    choices.items.push_back({std::string(name_of(level))});
  }
  const std::optional<Choice> choice = call.ui.pick(std::move(choices), call.stop);
  if (!choice) return;
  models.set_thinking(levels[choice->index]);
  if (!choice->action.empty()) call.runtime.change_setting("defaultThinkingLevel", name_of(models.thinking()));
  call.say(fmt::format("Thinking: {}", name_of(models.thinking())));
}

constexpr BuiltinCommand kModelCommands[] = {
    {"model", "", change_model},
    {"thinking", "", change_thinking},
    {"scoped-models", "Choose the models that Ctrl+P goes through", choose_model_cycle},
};

}  // namespace

std::span<const BuiltinCommand> model_commands() { return kModelCommands; }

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
  Choices choices{.title = "Model", .actions = {{"app.models.save", as_default ? "" : kSaveEffect}}};
  for (const ModelInfo& model : models) {
    if (current && model.reference() == current->reference()) choices.selected = choices.items.size();
    choices.items.push_back(
        {model.reference(), short_count(model.context_window) + (model.reasoning ? " thinking" : "")});
  }
  const std::optional<Choice> choice = call.ui.pick(std::move(choices), call.stop);
  if (choice) use_model(call, {models[choice->index]}, as_default || !choice->action.empty());
}

}  // namespace piso::terminal
