#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "frontends/terminal/markdown/highlighter.hpp"
#include "frontends/terminal/text/line.hpp"

namespace piso::terminal {

/// Markdown that arrives in pieces. It is cut where later text cannot change what came before: between top-level blocks
/// and list items, and at each line of a code fence. Only the open block is parsed again, and its size is bounded.
/// How the text was split into pieces makes no difference.
class MarkdownStream {
 public:
  explicit MarkdownStream(const Style& base = {}) : base_(base) {}

  void add(std::string_view text) { unread_ += text; }

  /// The rows that have become final.
  Lines take_settled(int width);
  /// How the rest would look if the text ended here.
  Lines preview(int width) const;

 private:
  struct Fence {
    std::string marker;
    Highlighter highlighter;
  };

  void read_line(std::string_view line, int width, Lines& rows);
  void read_code(std::string_view line, int width, Lines& rows);
  bool starts_new_block(std::string_view line) const;
  void close_block(int width, Lines& rows);
  void emit(Lines lines, Lines& rows);

  Style base_;
  std::string unread_;
  std::string block_;
  int block_lines_ = 0;
  std::optional<Fence> fence_;
  bool after_blank_ = false;
  bool wants_gap_ = false;
  bool has_rows_ = false;
};

Lines render_markdown(std::string_view markdown, int width, const Style& base = {});

}  // namespace piso::terminal
