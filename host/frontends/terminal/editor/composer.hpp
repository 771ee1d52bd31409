#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "frontends/terminal/editor/completion.hpp"
#include "frontends/terminal/editor/editor.hpp"

namespace piso::terminal {

/// Where prompts are written: an editor with a history and a menu of completions.
class Composer {
 public:
  struct Sources {
    Path cwd;
    std::function<std::vector<CommandInfo>()> commands;
    std::function<void(std::string_view query, bool starts_mention)> request_files;  ///< Leads to set_files().
    std::function<void(std::string_view before_caret)> request_suggestions;  ///< May lead to offer(). May be empty.
    std::function<int()> menu_height = [] { return 5; };
  };

  explicit Composer(Sources sources) : sources_(std::move(sources)) {}

  bool empty() const { return editor_.empty(); }
  std::string text() const { return editor_.buffer().text(); }
  void clear() { set_text({}); }
  /// Takes what `author` has made of the draft. Passages that are still there keep their origin.
  void revise(std::string_view text, Origin author);
  /// Puts text that was not sent ahead of the draft.
  void give_back(const MarkedText& text);
  /// Empties the editor into the history.
  MarkedText take();
  void remember(MarkedText prompt);
  /// The files from which `@` is completed, until others come.
  void set_files(std::vector<std::string> files);
  /// Offers the commands that have come since the last key, if a command's name is being typed.
  void refresh_commands();
  /// Opens a menu, unless the text before the caret is no longer `asked_for`.
  void offer(std::string_view asked_for, const Suggestions& suggestions);

  /// Returns false if the caller must handle the key, such as an Enter that sends, or Escape with no menu open.
  bool handle_key(const KeyPress& key);
  bool has_menu() const { return !menu_.candidates.empty(); }
  View editor_view(int width, int max_rows) { return editor_.view(width, max_rows); }
  Lines menu_view(int width, int max_rows) const;

 private:
  void set_text(const MarkedText& text);
  std::string_view before_caret() const;
  bool handle_menu_key(const std::string& key);
  bool is_at_end_of_word() const;
  void suggest();
  /// Keeps the one that the user has moved to selected.
  void replace_candidates(std::vector<Candidate> candidates);
  void complete_plain_path();
  void accept(const Candidate& candidate);
  bool recall(int step);

  Sources sources_;
  Editor editor_;
  Completion menu_;
  std::size_t selected_ = 0;
  std::vector<std::string> files_;
  bool is_mentioning_ = false;
  std::vector<MarkedText> history_;
  std::size_t recalled_ = 0;  ///< Steps back from the draft.
  TextBuffer draft_;
};

}  // namespace piso::terminal
