#include "frontends/terminal/markdown/highlighter.hpp"

#include <algorithm>
#include <string>

#include "base/text.hpp"

namespace piso::terminal {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_name_byte(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0;
}

/// 0 if the string that `text` starts with is not closed, as when the quote is an apostrophe.
std::size_t string_length(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == text[0]) return at + 1;
  }
  return 0;
}

Style diff_style(std::string_view line) {
  return {line.starts_with('+') ? Ink::Success : line.starts_with('-') ? Ink::Error : Ink::Muted};
}

}  // namespace

Highlighter::Highlighter(std::string_view language)
    : language_(find_language(language)), is_diff_(language == "diff" || language == "patch") {}

Line Highlighter::next_line(std::string_view code) {
  constexpr std::size_t kLongestColoured = 2000;
  if (is_diff_) return Line().add_code(code, diff_style(code));
  if (language_ == nullptr || code.size() > kLongestColoured) return Line().add_code(code);

  const std::string clean = strip_controls(code);
  Line line;
  for (std::size_t at = 0; at < clean.size();) {
    const std::string_view rest = std::string_view(clean).substr(at);
    const Token token = next_token(rest, at == 0 || clean[at - 1] == ' ' || clean[at - 1] == '\t');
    line.add_code(rest.substr(0, token.length), {token.ink});
    at += token.length;
  }
  return line;
}

Highlighter::Token Highlighter::next_token(std::string_view rest, bool after_blank) {
  const auto opens = [&](std::string_view mark) { return !mark.empty() && rest.starts_with(mark); };
  if (!closer_.empty()) return until_closed(rest, 0);
  if (opens(language_->line_comment) && (after_blank || rest[0] != '#')) return {rest.size(), Ink::Muted};
  if (language_->has_block_comments && opens("/*")) {
    closer_ = "*/";
    return until_closed(rest, 2);
  }
  if (opens(language_->long_quote)) {
    closer_ = language_->long_quote;
    return until_closed(rest, closer_.size());
  }
  if (contains(language_->quotes, rest.substr(0, 1))) {
    if (const std::size_t length = string_length(rest)) return {length, Ink::String};
  }

  const std::size_t length = std::ranges::find_if_not(rest, is_name_byte) - rest.begin();
  if (length == 0) return {1, Ink::Plain};
  if (is_digit(rest[0])) return {length, Ink::Number};
  if (language_->is_keyword(rest.substr(0, length))) return {length, Ink::Keyword};
  return {length, rest.substr(length).starts_with('(') ? Ink::Accent : Ink::Plain};
}

Highlighter::Token Highlighter::until_closed(std::string_view rest, std::size_t from) {
  const Ink ink = closer_ == "*/" ? Ink::Muted : Ink::String;
  const std::size_t end = rest.find(closer_, from);
  if (end == std::string_view::npos) return {rest.size(), ink};
  const Token token{end + closer_.size(), ink};
  closer_ = {};
  return token;
}

Line diff_line(std::string_view text) { return Line(text, diff_style(text)); }

}  // namespace piso::terminal
