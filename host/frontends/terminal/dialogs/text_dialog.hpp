#pragma once

#include <optional>
#include <string>

#include "frontends/terminal/dialogs/dialog.hpp"
#include "frontends/terminal/editor/editor.hpp"

namespace piso::terminal {

struct Question {
  std::string title;
  std::string placeholder{};
  std::string prefill{};
  bool is_secret = false;  ///< What is typed never reaches the screen.
};

class TextDialog final : public Dialog {
 public:
  explicit TextDialog(Question question);

  View view(Size size) override;
  bool handle_key(const KeyPress& key) override;
  const std::optional<std::string>& answer() const { return answer_; }

 private:
  Question question_;
  Editor editor_;
  std::optional<std::string> answer_;
};

}  // namespace piso::terminal
