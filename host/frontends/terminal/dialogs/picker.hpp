#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontends/terminal/dialogs/dialog.hpp"
#include "frontends/terminal/editor/editor.hpp"
#include "frontends/terminal/text/menu.hpp"

namespace piso::terminal {

struct Choices {
  std::string title;
  std::vector<MenuItem> items;
  std::size_t selected = 0;
  std::string other_key{};  ///< Also ends the dialog, as Enter does.
  std::string other_hint{};
};

struct Choice {
  std::size_t index = 0;  ///< With the other key and nothing to pick, the number of items.
  bool by_other_key = false;
};

/// A list that typing filters.
class Picker final : public Dialog {
 public:
  explicit Picker(Choices choices);

  View view(Size size) override;
  bool handle_key(const KeyPress& key) override;
  const std::optional<Choice>& choice() const { return choice_; }

 private:
  void filter();

  Choices choices_;
  Editor query_;
  std::vector<std::size_t> matches_;
  std::size_t selected_ = 0;
  std::optional<Choice> choice_;
};

}  // namespace piso::terminal
