#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "frontends/terminal/dialogs/dialog.hpp"
#include "frontends/terminal/editor/editor.hpp"
#include "frontends/terminal/text/menu.hpp"

namespace piso::terminal {

struct Choices;

/// What a key does in one particular list.
struct ListAction {
  std::string id;      ///< Of the keymap.
  std::string effect;  ///< For the hint under the list.
  /// Rewrites the list, which then stays open. It runs on the thread that draws, and may outlast the wait for the
  /// answer. Without it, the key ends the dialog as Enter does.
  std::function<void(Choices&)> change{};
  bool needs_item = true;  ///< Otherwise it also ends the dialog when there is nothing to pick.
};

struct Choices {
  std::string title;
  std::vector<MenuItem> items;
  std::size_t selected = 0;  ///< An index into `items`. A change gets items.size() if nothing matches.
  std::vector<ListAction> actions{};
  std::function<void(Choices&)> on_enter{};  ///< If set, Enter changes the list as an action does.
  std::string enter_effect = "picks";
  std::string query{};
};

struct Choice {
  std::size_t index = 0;
  std::string action;  ///< Empty for Enter.
  std::string query;
};

/// A list that typing filters.
class Picker final : public Dialog {
 public:
  explicit Picker(Choices choices);

  View view(Size size) override;
  bool handle_key(const KeyPress& key) override;
  Definitions actions() const override;
  const std::optional<Choice>& choice() const { return choice_; }

 private:
  /// Lists the items that match the query, with the mark on the given item if it is among them.
  void filter(std::optional<std::size_t> marked);
  bool act(const ListAction& action);

  Choices choices_;
  Editor query_;
  std::vector<std::size_t> matches_;
  std::size_t selected_ = 0;
  std::optional<Choice> choice_;
};

}  // namespace piso::terminal
