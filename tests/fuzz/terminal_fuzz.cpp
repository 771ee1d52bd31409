// Any bytes as keys and as Markdown: no control code reaches the screen, and the caret stays on it.
#include "base/text.hpp"
#include "frontends/terminal/editor/editor.hpp"
#include "frontends/terminal/markdown/markdown_stream.hpp"
#include "frontends/terminal/tty/key_decoder.hpp"
#include "fuzz/fuzzing.hpp"

FUZZ(input) {
  using namespace piso;
  using namespace piso::terminal;
  const int width = 20 + static_cast<int>(input.size() % 40);
  KeyDecoder decoder;
  Editor editor;
  for (const auto& keys : {decoder.feed(input), decoder.flush()}) {
    for (const KeyPress& key : keys) editor.handle_key(key);
  }
  View view = editor.view(width, 5);
  require(view.caret && view.caret->row < view.height());
  view.add(render_markdown(input, width));
  for (const Line& line : view.lines) {
    require(is_valid_utf8(line.text()) && line.text().find_first_of("\x1b\r\n\a") == std::string::npos);
  }
}
