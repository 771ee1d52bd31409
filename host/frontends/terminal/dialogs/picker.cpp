#include "frontends/terminal/dialogs/picker.hpp"

#include <algorithm>

#include "frontends/terminal/text/fuzzy.hpp"
#include "frontends/terminal/tty/key_decoder.hpp"

namespace piso::terminal {
namespace {

constexpr int kPageRows = 10;

}  // namespace

Picker::Picker(Choices choices) : choices_(std::move(choices)) {
  filter();
  if (choices_.selected < matches_.size()) selected_ = choices_.selected;
}

void Picker::filter() {
  matches_ = fuzzy_filter(query_.buffer().text(), choices_.items,
                          [](const MenuItem& item) { return item.label + ' ' + item.detail; });
  selected_ = 0;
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
  view.add(dotted({"Enter picks", choices_.other_hint, "Esc cancels", "type to filter"}, kMuted, size.columns));
  return view;
}

bool Picker::handle_key(const KeyPress& key) {
  if (key.name == "escape") return false;
  if (key.name == choices_.other_key || (key.name == "enter" && !matches_.empty())) {
    choice_ = {matches_.empty() ? choices_.items.size() : matches_[selected_], key.name != "enter"};
    return false;
  }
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
    filter();
  }
  return true;
}

}  // namespace piso::terminal
