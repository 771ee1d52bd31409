#include "frontends/terminal/dialogs/text_dialog.hpp"

#include <algorithm>

namespace piso::terminal {

TextDialog::TextDialog(Question question) : question_(std::move(question)) {
  editor_.buffer().assign(MarkedText(question_.prefill));
}

View TextDialog::view(Size size) {
  View view{dialog_title(question_.title, size)};
  if (editor_.empty()) {
    view.add(View{{Line(question_.placeholder, kMuted)}, Caret{}});
  } else if (question_.is_secret) {
    const int dots = std::min(display_width(editor_.buffer().text()), size.columns - 1);
    view.add(View{{Line(repeat("•", dots))}, Caret{0, dots}});
  } else {
    view.add(editor_.view(size.columns, size.rows - view.height() - 1));
  }
  view.add(dotted({"Enter accepts", "Esc cancels", question_.is_secret ? "" : "Ctrl+J breaks the line"}, kMuted,
                  size.columns));
  return view;
}

bool TextDialog::handle_key(const KeyPress& key) {
  if (key.name == "enter") answer_ = editor_.buffer().text();
  editor_.handle_key(key);
  return !answer_ && key.name != "escape";
}

}  // namespace piso::terminal
