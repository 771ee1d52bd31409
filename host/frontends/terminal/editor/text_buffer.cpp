#include "frontends/terminal/editor/text_buffer.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/text.hpp"
#include "frontends/terminal/text/cells.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {
namespace {

constexpr std::size_t kMaxInlineLines = 10;
constexpr std::size_t kMaxInlineBytes = 1000;
constexpr std::size_t kMaxUndoSteps = 200;

/// Terminals paste line breaks as carriage returns.
std::string editable(std::string_view text) { return strip_controls(with_line_feeds(text)); }

}  // namespace

MarkedText TextBuffer::unfold(const MarkedText& folded) const {
  MarkedText text;
  std::size_t copied = 0;
  for (std::size_t place = 0; (place = folded.str().find('[', place)) != std::string::npos; ++place) {
    const std::string_view rest = std::string_view(folded.str()).substr(place);
    const auto paste = std::ranges::find_if(pastes_, [&](const auto& entry) { return rest.starts_with(entry.first); });
    if (paste == pastes_.end()) continue;
    text.append(folded.slice(copied, place)).append(paste->second);
    copied = place + paste->first.size();
  }
  text.append(folded.slice(copied, folded.size()));
  return text;
}

std::size_t TextBuffer::atom_before(std::size_t place) const {
  const std::string_view before = std::string_view(shown()).substr(0, place);
  for (const auto& [marker, content] : pastes_) {
    if (before.ends_with(marker)) return place - marker.size();
  }
  return place - last_cluster_bytes(before);
}

std::size_t TextBuffer::atom_after(std::size_t place) const {
  const std::string_view after = std::string_view(shown()).substr(place);
  for (const auto& [marker, content] : pastes_) {
    if (after.starts_with(marker)) return place + marker.size();
  }
  return place + first_cluster(after).bytes;
}

bool TextBuffer::is_word_at(std::size_t place) const {
  const auto first = static_cast<unsigned char>(shown()[place]);
  const bool is_marker = first == '[' && atom_after(place) > place + 1;
  return first >= 0x80 || first == '_' || std::isalnum(first) != 0 || is_marker;
}

std::size_t TextBuffer::previous_atom() const { return atom_before(now_.caret); }
std::size_t TextBuffer::next_atom() const { return atom_after(now_.caret); }

std::size_t TextBuffer::previous_word() const {
  std::size_t place = now_.caret;
  for (const bool in_word : {false, true}) {
    while (place > 0 && is_word_at(atom_before(place)) == in_word) place = atom_before(place);
  }
  return place;
}

std::size_t TextBuffer::next_word() const {
  std::size_t place = now_.caret;
  for (const bool in_word : {false, true}) {
    while (place < now_.text.size() && is_word_at(place) == in_word) place = atom_after(place);
  }
  return place;
}

std::size_t TextBuffer::line_start() const { return now_.caret == 0 ? 0 : shown().rfind('\n', now_.caret - 1) + 1; }
std::size_t TextBuffer::line_end() const { return std::min(shown().find('\n', now_.caret), now_.text.size()); }

void TextBuffer::move_to(std::size_t place) {
  for (const auto& [marker, content] : pastes_) {
    const std::size_t start = shown().rfind(marker, place);
    if (start != std::string::npos && start < place && place < start + marker.size()) place = start + marker.size();
  }
  now_.caret = place;
  is_in_word_ = false;
}

void TextBuffer::type(std::string_view text) {
  const bool goes_on = is_in_word_ && text != " ";
  if (goes_on) {
    now_.text.replace(now_.caret, now_.caret, MarkedText(text));
    now_.caret += text.size();
  } else {
    replace_to(now_.caret, MarkedText(text));
  }
  is_in_word_ = true;
}

MarkedText TextBuffer::replace_to(std::size_t place, const MarkedText& text) {
  if (place == now_.caret && text.empty()) return {};
  if (past_.size() == kMaxUndoSteps) past_.erase(past_.begin());
  past_.push_back(now_);
  const std::size_t from = std::min(place, now_.caret);
  MarkedText removed = now_.text.slice(from, std::max(place, now_.caret));
  now_.text.replace(from, from + removed.size(), text);
  now_.caret = from + text.size();
  is_in_word_ = false;
  return removed;
}

void TextBuffer::assign(const MarkedText& text) {
  now_.caret = now_.text.size();
  replace_to(0, text.cleaned(editable));
}

void TextBuffer::paste(const MarkedText& text) {
  MarkedText content = text.cleaned(editable);
  const auto lines =
      static_cast<std::size_t>(std::ranges::count(content.str(), '\n')) + (content.str().ends_with('\n') ? 0 : 1);
  if (lines > kMaxInlineLines || content.size() > kMaxInlineBytes) {
    const std::string size = lines > kMaxInlineLines ? plural(lines, "line") : plural(content.size(), "byte");
    const std::string marker = fmt::format("[paste #{}: {}]", pastes_.size() + 1, size);
    pastes_[marker] = std::exchange(content, MarkedText(marker, Origin::Paste));
  }
  replace_to(now_.caret, content);
}

void TextBuffer::undo() {
  if (past_.empty()) return;
  now_ = std::move(past_.back());
  past_.pop_back();
  is_in_word_ = false;
}

}  // namespace piso::terminal
