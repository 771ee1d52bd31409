// /scoped-models: which models the key for the next model goes through, and in which order.
#include <algorithm>

#include <fmt/core.h>

#include "base/json.hpp"
#include "frontends/terminal/commands/commands.hpp"
#include "frontends/terminal/text/fuzzy.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {
namespace {

// The list is its own state: an item's label is the model, and its detail says whether it is in the cycle.
constexpr std::string_view kInCycle = "in the cycle";

bool is_in_cycle(const MenuItem& item) { return !item.detail.empty(); }
void set_in_cycle(MenuItem& item, bool is_in) { item.detail = is_in ? kInCycle : ""; }

void set_all_shown(Choices& list, bool is_in) {
  for (MenuItem& item : list.items) {
    if (match_score(list.query, item.label)) set_in_cycle(item, is_in);
  }
}

void toggle_selected(Choices& list) {
  if (list.selected < list.items.size()) {
    set_in_cycle(list.items[list.selected], !is_in_cycle(list.items[list.selected]));
  }
}

void toggle_provider(Choices& list) {
  if (list.selected >= list.items.size()) return;
  const MenuItem selected = list.items[list.selected];
  const std::string prefix = selected.label.substr(0, selected.label.find('/') + 1);
  for (MenuItem& item : list.items) {
    if (item.label.starts_with(prefix)) set_in_cycle(item, !is_in_cycle(selected));
  }
}

void move_selected(Choices& list, int step) {
  const std::size_t target = list.selected + step;
  if (list.selected >= list.items.size() || target >= list.items.size()) return;
  std::swap(list.items[list.selected], list.items[target]);
  list.selected = target;
}

std::vector<MenuItem> cycle_items(ModelSelection& models) {
  std::vector<MenuItem> items;
  for (const ModelChoice& choice : models.candidates()) {
    items.push_back({choice.model.reference(), std::string(kInCycle)});
  }
  for (const ModelInfo& model : models.registry().available()) {
    if (std::ranges::count(items, model.reference(), &MenuItem::label) == 0) items.push_back({model.reference()});
  }
  return items;
}

}  // namespace

void choose_model_cycle(const CommandCall& call) {
  if (!call.runtime.options().model_scope.empty()) throw Error("--models has chosen them for this run of piso");
  const auto latest = std::make_shared<std::vector<MenuItem>>(cycle_items(call.runtime.models()));
  const auto recorded = [latest](const std::function<void(Choices&)>& change) {
    return [latest, change](Choices& list) {
      change(list);
      *latest = list.items;
    };
  };
  Choices choices{
      .title = "The models to go through",
      .items = *latest,
      .actions = {{"app.models.save", "saves"},
                  {"app.models.enableAll", "all", recorded([](Choices& list) { set_all_shown(list, true); })},
                  {"app.models.clearAll", "none", recorded([](Choices& list) { set_all_shown(list, false); })},
                  {"app.models.toggleProvider", "provider", recorded(toggle_provider)},
                  {"app.models.reorderUp", "earlier", recorded([](Choices& list) { move_selected(list, -1); })},
                  {"app.models.reorderDown", "later", recorded([](Choices& list) { move_selected(list, 1); })}},
      .on_enter = recorded(toggle_selected),
      .enter_effect = "adds or removes"};
  if (!call.ui.pick(std::move(choices), call.stop)) return;

  std::vector<std::string> cycle;
  for (const MenuItem& item : *latest) {
    if (is_in_cycle(item)) cycle.push_back(item.label);
  }
  call.runtime.change_setting("enabledModels", cycle);
  call.say(cycle.empty() ? "Saved: every model is in the cycle."
                         : "Saved a cycle of " + plural(cycle.size(), "model") + '.');
}

}  // namespace piso::terminal
