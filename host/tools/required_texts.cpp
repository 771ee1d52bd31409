// The pattern is read as tokens, and the longest run of plain characters in each top-level alternative is kept. A
// group, a class or a repeat ends a run. Whatever is in doubt gives no texts, which only costs speed.
#include "tools/required_texts.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/text.hpp"

namespace piso {
namespace {

struct Token {
  enum class Kind { Character, Repeat, Open, Close, Or, Other };

  Kind kind;
  std::size_t length;
  std::string_view character{};
};

/// The length of the `[...]` that `rest` starts with.
std::optional<std::size_t> class_length(std::string_view rest) {
  std::size_t at = rest.starts_with("[^") ? 2 : 1;
  if (rest.substr(at).starts_with(']')) ++at;
  for (; at < rest.size() && rest[at] != ']'; ++at) {
    const std::string_view pair = rest.substr(at, 2);
    if (pair == "[:" || pair == "\\Q" || pair == "\\E" || pair == "\\c") return std::nullopt;
    if (rest[at] == '\\') ++at;
  }
  return at < rest.size() ? std::optional(at + 1) : std::nullopt;
}

std::optional<Token> escape_token(std::string_view rest) {
  const std::string_view escaped = rest.substr(1, 1);
  if (escaped.empty()) return std::nullopt;
  if (std::ispunct(static_cast<unsigned char>(escaped[0])) != 0) return Token{Token::Kind::Character, 2, escaped};
  return contains("wWdDsShbBt", escaped) ? std::optional(Token{Token::Kind::Other, 2}) : std::nullopt;
}

std::optional<Token> first_token(std::string_view rest) {
  using Kind = Token::Kind;
  switch (rest[0]) {
    case '\\': return escape_token(rest);
    case '|': return Token{Kind::Or, 1};
    case ')': return Token{Kind::Close, 1};
    case '(':
      if (rest.starts_with("(?:")) return Token{Kind::Open, 3};
      return rest.starts_with("(?") || rest.starts_with("(*") ? std::nullopt : std::optional(Token{Kind::Open, 1});
    case '[': {
      const auto length = class_length(rest);
      return length ? std::optional(Token{Kind::Other, *length}) : std::nullopt;
    }
    case '{': {
      const std::size_t end = rest.find_first_not_of("0123456789, \t", 1);
      return Token{Kind::Repeat, end != std::string_view::npos && rest[end] == '}' ? end + 1 : 1};
    }
    case '*':
    case '+':
    case '?': return Token{Kind::Repeat, 1};
    case '.':
    case '^':
    case '$': return Token{Kind::Other, 1};
    default: {
      const std::size_t length = std::max<std::size_t>(utf8_sequence_length(rest), 1);
      return Token{Kind::Character, length, rest.substr(0, length)};
    }
  }
}

}  // namespace

std::vector<std::string> required_texts(std::string_view pattern) {
  using Kind = Token::Kind;
  std::vector<std::string> longest(1);  // For each alternative, its longest run of characters outside groups.
  std::string run;
  std::size_t last_character_bytes = 0;
  const auto end_run = [&] {
    if (run.size() > longest.back().size()) longest.back() = run;
    run.clear();
    last_character_bytes = 0;
  };
  for (int depth = 0; !pattern.empty();) {
    const std::optional<Token> token = first_token(pattern);
    if (!token) return {};
    pattern.remove_prefix(token->length);
    if (token->kind == Kind::Character && depth == 0) {
      run += token->character;
      last_character_bytes = token->character.size();
      continue;
    }
    if (token->kind == Kind::Repeat) run.resize(run.size() - last_character_bytes);
    end_run();
    if (token->kind == Kind::Or && depth == 0) longest.emplace_back();
    depth += token->kind == Kind::Open ? 1 : token->kind == Kind::Close ? -1 : 0;
  }
  end_run();
  return std::ranges::any_of(longest, &std::string::empty) ? std::vector<std::string>() : longest;
}

}  // namespace piso
