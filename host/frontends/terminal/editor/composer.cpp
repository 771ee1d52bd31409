#include "frontends/terminal/editor/composer.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "frontends/terminal/text/menu.hpp"
#include "frontends/terminal/tty/key_decoder.hpp"

namespace piso::terminal {

void Composer::set_text(const MarkedText& text) {
  editor_.buffer().assign(text);
  menu_ = {};
  recalled_ = 0;
}

void Composer::revise(std::string_view text, Origin author) {
  set_text(editor_.buffer().content().revised(text, author));
}

void Composer::give_back(const MarkedText& text) {
  if (!text.empty()) set_text(MarkedText(text).join("\n\n", editor_.buffer().content()));
}

MarkedText Composer::take() {
  MarkedText prompt = editor_.buffer().content().trimmed();
  remember(prompt);
  editor_.buffer().reset();
  menu_ = {};
  is_mentioning_ = false;
  return prompt;
}

void Composer::remember(MarkedText prompt) {
  if (!prompt.empty() && (history_.empty() || history_.back() != prompt)) history_.push_back(std::move(prompt));
  recalled_ = 0;
}

void Composer::set_files(std::vector<std::string> files) {
  files_ = std::move(files);
  if (!is_mentioning_ || menu_.kind != Completion::Kind::Mention || !is_at_end_of_word()) return;
  replace_candidates(complete_mention(before_caret().substr(menu_.start), files_, sources_.cwd));
}

void Composer::refresh_commands() {
  constexpr auto kCommand = Completion::Kind::Command;
  if (menu_.kind != kCommand || word_at_end(before_caret()).kind != kCommand || !is_at_end_of_word()) return;
  replace_candidates(complete_command(before_caret().substr(menu_.start), sources_.commands()));
}

void Composer::replace_candidates(std::vector<Candidate> candidates) {
  const std::string picked = selected_ > 0 ? menu_.candidates[selected_].text : "";
  menu_.candidates = std::move(candidates);
  const auto same = std::ranges::find(menu_.candidates, picked, &Candidate::text);
  selected_ = same == menu_.candidates.end() ? 0 : static_cast<std::size_t>(same - menu_.candidates.begin());
}

void Composer::offer(std::string_view asked_for, const Suggestions& suggestions) {
  if (asked_for != before_caret() || suggestions.items.empty()) return;
  menu_ = {Completion::Kind::Plugin, suggestions.start};
  selected_ = 0;
  for (const auto& [value, description] : suggestions.items) {
    // Enter sends what is typed in full, rather than take another candidate.
    if (value == asked_for.substr(suggestions.start)) selected_ = menu_.candidates.size();
    menu_.candidates.push_back({value, description});
  }
}

std::string_view Composer::before_caret() const {
  return std::string_view(editor_.buffer().shown()).substr(0, editor_.buffer().caret());
}

bool Composer::handle_key(const KeyPress& key) {
  if (!menu_.candidates.empty() && handle_menu_key(key.name)) return true;
  if (key.name == "enter" && before_caret().ends_with('\\')) {
    editor_.buffer().replace_to(editor_.buffer().previous_atom(), MarkedText("\n"));
  } else if (key.name == "tab") {
    complete_plain_path();
  } else if (is_one_of(key.name, {"tui.editor.historyPrevious", "tui.editor.historyNext"})) {
    menu_ = {};
    recall(key.name.ends_with("Previous") ? 1 : -1);
  } else if (editor_.handle_key(key)) {
    suggest();
  } else {
    return is_one_of(key.name, {"up", "down"}) && recall(key.name == "up" ? 1 : -1);
  }
  return true;
}

bool Composer::handle_menu_key(const std::string& key) {
  const std::size_t count = menu_.candidates.size();
  if (key == "escape") {
    menu_ = {};
    is_mentioning_ = false;
  } else if (is_one_of(key, {"up", "down"})) {
    selected_ = (selected_ + (key == "up" ? count - 1 : 1)) % count;
  } else if (is_one_of(key, {"tab", "enter"})) {
    const Candidate chosen = menu_.candidates[selected_];
    const bool was_whole = trim(chosen.text) == before_caret().substr(menu_.start);
    const bool sends = key == "enter" && (was_whole || menu_.kind == Completion::Kind::Command);
    accept(chosen);
    return !sends;
  } else {
    return false;
  }
  return true;
}

bool Composer::is_at_end_of_word() const {
  const std::string_view rest = std::string_view(editor_.buffer().shown()).substr(editor_.buffer().caret());
  return rest.empty() || rest.front() == ' ' || rest.front() == '\n';
}

void Composer::suggest() {
  menu_ = word_at_end(before_caret());
  selected_ = 0;
  const std::string_view word = before_caret().substr(menu_.start);
  const bool mentions = menu_.kind == Completion::Kind::Mention;
  const bool was_mentioning = std::exchange(is_mentioning_, mentions);
  if (mentions) sources_.request_files(mention_query(word), !was_mentioning);
  if (!is_at_end_of_word()) return;  // In the middle of one, Enter must send what is there.
  if (mentions) menu_.candidates = complete_mention(word, files_, sources_.cwd);
  if (menu_.kind == Completion::Kind::Command) menu_.candidates = complete_command(word, sources_.commands());
  if (sources_.request_suggestions) sources_.request_suggestions(before_caret());
}

void Composer::complete_plain_path() {
  menu_ = {Completion::Kind::Path, word_at_end(before_caret()).start};
  menu_.candidates = complete_path(before_caret().substr(menu_.start), sources_.cwd);
  selected_ = 0;
  if (menu_.candidates.size() == 1) accept(Candidate(menu_.candidates.front()));
}

void Composer::accept(const Candidate& candidate) {
  editor_.buffer().replace_to(menu_.start, MarkedText(candidate.text));
  suggest();
}

bool Composer::recall(int step) {
  if (step > 0 ? recalled_ == history_.size() : recalled_ == 0) return false;
  if (recalled_ == 0) draft_ = editor_.buffer();
  recalled_ += step;
  if (recalled_ == 0) {
    editor_.buffer() = draft_;
  } else {
    editor_.buffer().reset();
    editor_.buffer().paste(history_[history_.size() - recalled_]);
  }
  return true;
}

Lines Composer::menu_view(int width, int max_rows) const {
  return menu_rows(
      menu_.candidates.size(), selected_, std::min(sources_.menu_height(), max_rows), width, [&](std::size_t index) {
        return MenuItem{std::string(trim(menu_.candidates[index].text)), menu_.candidates[index].description};
      });
}

}  // namespace piso::terminal
