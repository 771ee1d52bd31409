#include "frontends/terminal/dialogs/picker.hpp"

#include <algorithm>

#include "frontends/terminal/text/fuzzy.hpp"
#include "frontends/terminal/tty/key_decoder.hpp"

namespace piso::terminal {
namespace {

constexpr int kPageRows = 10;

}  // namespace

Picker::Picker(Choices choices) : choices_(std::move(choices)) {
  query_.buffer().assign(MarkedText(choices_.query));
  filter(choices_.selected);
}

void Picker::filter(std::optional<std::size_t> marked) {
  choices_.query = query_.buffer().text();
  matches_ =
      fuzzy_filter(choices_.query, choices_.items, [](const MenuItem& item) { return item.label + ' ' + item.detail; });
  const auto found = marked ? std::ranges::find(matches_, *marked) : matches_.end();
  selected_ = found == matches_.end() ? 0 : static_cast<std::size_t>(found - matches_.begin());
}

Definitions Picker::actions() const {
  Definitions own;
  for (const ListAction& action : choices_.actions) own.emplace_back(action.id, action.effect);
  return own;
}

bool Picker::act(const ListAction& action) {
  choices_.selected = matches_.empty() ? choices_.items.size() : matches_[selected_];
  if (action.change) {
    action.change(choices_);
    filter(choices_.selected);
  } else if (!matches_.empty() || !action.needs_item) {
    choice_ = {choices_.selected, action.id, choices_.query};
  }
  return !choice_;
}

View Picker::view(Size size) {
  View view{dialog_title(choices_.title, size)};
  View query = query_.view(size.columns - 2, 1);
  query.lines = hang(std::move(query.lines), Line("> ", kMuted), {});
  if (query.caret) query.caret->column += 2;
  view.add(std::move(query));
  view.add(menu_rows(matches_.size(), selected_, std::min(kPageRows, size.rows - view.height() - 2), size.columns,
                     [&](std::size_t index) { return choices_.items[matches_[index]]; }));
  if (matches_.empty()) view.add(Line("  nothing matches", kMuted));
  view.add(dotted({"Enter " + choices_.enter_effect, "Esc cancels", "type to filter"}, kMuted, size.columns));
  return view;
}

bool Picker::handle_key(const KeyPress& key) {
  if (key.name == "escape") return false;
  if (key.name == "enter") return act({.change = choices_.on_enter});
  const auto action = std::ranges::find(choices_.actions, key.name, &ListAction::id);
  if (action != choices_.actions.end()) return act(*action);
  const std::size_t last = matches_.empty() ? 0 : matches_.size() - 1;
  if (is_one_of(key.name, {"up", "ctrl+p"})) {
    selected_ = selected_ == 0 ? last : selected_ - 1;
  } else if (is_one_of(key.name, {"down", "ctrl+n"})) {
    selected_ = selected_ == last ? 0 : selected_ + 1;
  } else if (key.name == "pageUp") {
    selected_ -= std::min<std::size_t>(selected_, kPageRows);
  } else if (key.name == "pageDown") {
    selected_ = std::min(selected_ + kPageRows, last);
  } else if (query_.handle_key(key)) {
    filter(std::nullopt);
  }
  return true;
}

}  // namespace piso::terminal
