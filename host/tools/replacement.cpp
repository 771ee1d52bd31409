// Matching is done on folded copies of the file and of the old text, first with only line endings evened out and then
// with typography too. FoldedText maps a match back to the file's own bytes, and only those are replaced.
#include "tools/replacement.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

enum class Tolerance { LineEndings, Typography };

struct ByteRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The ASCII character that the start of `text` is a typographic form of, and that form's length; else a length of 0.
std::pair<char, std::size_t> plain_form(std::string_view text) {
  constexpr std::pair<char, std::string_view> kForms[] = {
      {'\'', "‘’‚‛"}, {'"', "“”„‟"}, {'-', "‐‑‒–—―−"}, {' ', "\u00A0\u2002\u2003\u2007\u2009\u200A\u202F\u205F\u3000"}};
  const std::size_t length = utf8_sequence_length(text);
  for (const auto& [plain, forms] : kForms) {
    if (length > 1 && contains(forms, text.substr(0, length))) return {plain, length};
  }
  return {};
}

/// A text with the differences that a match overlooks taken out, and the way back to its bytes.
class FoldedText {
 public:
  FoldedText(std::string_view source, Tolerance tolerance) {
    const bool loose = tolerance == Tolerance::Typography;
    text_.reserve(source.size());
    for (std::size_t at = 0; at < source.size();) {
      const std::string_view rest = source.substr(at);
      if (rest.starts_with("\r\n") || (loose && rest[0] == '\n')) {
        if (loose) drop_trailing_blanks();
        at = substitute('\n', at, rest[0] == '\r' ? 2 : 1);
      } else if (const auto [plain, length] = loose ? plain_form(rest) : std::pair<char, std::size_t>(); length > 0) {
        at = substitute(plain, at, length);
      } else {
        const std::string_view same = rest.substr(0, loose ? 1 : rest.find('\r', 1));
        text_ += same;
        at += same.size();
      }
    }
  }

  const std::string& text() const { return text_; }

  /// The bytes of the source behind the character at `position`.
  ByteRange source_of(std::size_t position) const {
    const auto after = std::ranges::upper_bound(substitutes_, position, {}, &Substitute::position);
    if (after == substitutes_.begin()) return {position, position + 1};
    const Substitute& last = *std::prev(after);
    if (last.position == position) return last.source;
    const std::size_t end = last.source.end + (position - last.position);
    return {end - 1, end};
  }

 private:
  struct Substitute {
    std::size_t position;
    ByteRange source;
  };

  std::size_t substitute(char character, std::size_t at, std::size_t length) {
    substitutes_.push_back({text_.size(), {at, at + length}});
    text_ += character;
    return at + length;
  }

  void drop_trailing_blanks() {
    text_.erase(text_.find_last_not_of(" \t") + 1);
    while (!substitutes_.empty() && substitutes_.back().position >= text_.size()) substitutes_.pop_back();
  }

  std::string text_;
  std::vector<Substitute> substitutes_;
};

class Matcher {
 public:
  explicit Matcher(std::string_view text) : text_(text), strict_(text, Tolerance::LineEndings) {}

  ByteRange find_once(std::string_view wanted, std::string_view label) {
    if (wanted.empty()) throw Error("{} is empty; it must quote the text to replace", label);
    if (const auto range = find_in(strict_, FoldedText(wanted, Tolerance::LineEndings).text(), label)) return *range;
    if (!loose_) loose_.emplace(text_, Tolerance::Typography);
    if (const auto range = find_in(*loose_, FoldedText(wanted, Tolerance::Typography).text(), label)) return *range;
    throw Error("{} was not found; read the file and copy the text exactly, with its indentation", label);
  }

 private:
  static std::optional<ByteRange> find_in(const FoldedText& folded, const std::string& wanted, std::string_view label) {
    const std::string_view text = folded.text();
    const std::size_t first = text.find(wanted);
    if (first == std::string_view::npos) return std::nullopt;
    if (const std::size_t second = text.find(wanted, first + 1); second != std::string_view::npos) {
      const auto line_of = [&](std::size_t at) { return std::ranges::count(text.substr(0, at), '\n') + 1; };
      throw Error("{} occurs more than once, first in lines {} and {}; add text around it to make it unique", label,
                  line_of(first), line_of(second));
    }
    return ByteRange{folded.source_of(first).begin, folded.source_of(first + wanted.size() - 1).end};
  }

  std::string_view text_;
  FoldedText strict_;
  std::optional<FoldedText> loose_;
};

/// `lines` with the ending of the line of `text` that holds `position`, or else of the line before it.
std::string with_local_endings(std::string_view lines, std::string_view text, std::size_t position) {
  std::size_t line_break = text.find('\n', position);
  if (line_break == std::string_view::npos) line_break = text.rfind('\n');
  if (line_break == std::string_view::npos) return std::string(lines);
  return replace_all(replace_all(lines, "\r\n", "\n"), "\n",
                     text.substr(0, line_break).ends_with('\r') ? "\r\n" : "\n");
}

struct Splice {
  ByteRange range;
  std::string text;
  std::size_t index;
};

}  // namespace

std::string apply_replacements(std::string_view text, const std::vector<Replacement>& replacements) {
  Matcher matcher(text);
  std::vector<Splice> splices;
  for (const Replacement& replacement : replacements) {
    std::string_view old_text = replacement.old_text;
    std::string_view new_text = replacement.new_text;
    if (old_text.size() > 1 && old_text.ends_with('\r') && new_text.ends_with('\r')) {  // Half a CRLF, copied along.
      old_text.remove_suffix(1);
      new_text.remove_suffix(1);
    }
    const ByteRange range = matcher.find_once(old_text, fmt::format("edits[{}].oldText", splices.size()));
    splices.push_back({range, with_local_endings(new_text, text, range.begin), splices.size()});
  }
  std::ranges::sort(splices, {}, [](const Splice& splice) { return splice.range.begin; });

  std::string result;
  std::size_t copied = 0;
  for (std::size_t i = 0; i < splices.size(); ++i) {
    const Splice& splice = splices[i];
    if (splice.range.begin < copied) {
      throw Error("edits[{}] and edits[{}] overlap; make them one", splices[i - 1].index, splice.index);
    }
    result.append(text.substr(copied, splice.range.begin - copied)).append(splice.text);
    copied = splice.range.end;
  }
  return result.append(text.substr(copied));
}

}  // namespace piso
