// A text is cut into tokens, each token gets a role from the tables below, and the roles build the clauses.
#include "language/terms.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "support/text.hpp"

namespace sleeptime {
namespace {

enum class Role {
  Term,
  Filler,    ///< A restatement may add or drop it.
  Denial,    ///< Denies the rest of its clause, and makes the clause negative.
  Contrast,  ///< Denies the rest of its clause only.
  Comma,     ///< Ends a clause, unless a list goes on.
  Stop,      ///< Ends a clause.
};

struct Vocabulary {
  Role role;
  std::string_view words;  ///< Each has a blank on both sides.
};

constexpr std::array kVocabulary{
    Vocabulary{Role::Comma, " , ， 、 and or 和 或 或者 "},
    Vocabulary{
        Role::Stop,
        " . ; : ! ? ( ) — – ； ： 。 ！ ？ （ ） but so because since then however 但是 但 所以 因为 不过 不然 "},
    Vocabulary{Role::Contrast, " rather over 而不是 而非 "},
    Vocabulary{Role::Denial,
               " no not never don't dont doesn't doesnt isn't aren't won't can't cannot shouldn't mustn't nor without "
               "avoid avoids stop dislike dislikes hate hates banned forbidden deprecated nicht nie niemals kein keine "
               "pas jamais nunca не никогда 不 别 勿 没 禁止 避免 讨厌 "},
    Vocabulary{
        Role::Filler,
        " a an the this that these those it its it's that's they them their there here i i'm i'd i've i'll me my "
        "we we're we'll we've us our you you're you'll your user users user's he she his her is are am was were "
        "be been being do does have has had will would shall should must can could need needs want wants like "
        "likes prefer prefers preferred preference use uses used using please pls always ever all every each any "
        "also just really very too well btw ok okay yes yeah oh hey actually anymore longer again still now "
        "going forward onwards future instead than of to in on at for with by as from into about up when which "
        "what remember note make sure ensure keep mind let's lets rule rules project projects repo repository "
        "codebase agent assistant thing things way "
        "以后 今后 从现在起 从现在开始 现在 一律 总是 始终 永远 一直 每次 所有 全部 统一 记住 记得 用户 项目 仓库 喜欢 "
        "偏好 习惯 希望 应该 必须 需要 一定 务必 使用 采用 进行 特别 不管 另外 对了 顺便 还有 这里 时候 助手 "
        "的 地 得 了 着 是 在 我 你 咱 们 这 那 个 该 此 请 要 用 都 也 就 把 给 吧 呢 啊 哦 嗯 更 再 时 里 中 为 "},
};

bool is_word_byte(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0; }
bool is_letter(char byte) { return std::isalpha(static_cast<unsigned char>(byte)) != 0; }

/// From U+2000 on there are the marks, such as curly quotes, and the scripts that put no blanks between words.
bool stands_alone(char lead) { return static_cast<unsigned char>(lead) >= 0xE2; }
bool is_ideograph(std::string_view token) { return token >= "\u3040" && token < "\uE000"; }

Role role_of(std::string_view token) {
  const std::string entry = ' ' + to_lower(token) + ' ';
  const auto* found =
      std::ranges::find_if(kVocabulary, [&](const Vocabulary& it) { return contains(it.words, entry); });
  return found == kVocabulary.end() ? Role::Term : found->role;
}

std::string stem_of(std::string_view word) {
  if (word.starts_with('-')) return std::string(word);  // The case of a flag matters.
  std::string stem = to_lower(word);
  if (stem.ends_with("'s")) stem.resize(stem.size() - 2);
  constexpr std::array kNumbers{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"};
  if (const auto* number = std::ranges::find(kNumbers, stem); number != kNumbers.end()) {
    return std::to_string(number - kNumbers.begin());
  }
  if (!std::ranges::all_of(stem, is_letter)) return stem;
  for (const std::string_view ending : {"s", "ation", "ing", "ed", "e", "y", "i"}) {
    if (stem.size() >= ending.size() + 3 && stem.ends_with(ending)) stem.resize(stem.size() - ending.size());
  }
  if (stem.size() > 3 && stem.back() == stem[stem.size() - 2]) stem.pop_back();
  return stem;
}

/// The length of the word at the start of `text`. A mark belongs to it only inside it, as in `a.md`, `don't` and `1:2`.
std::size_t word_length(std::string_view text) {
  std::size_t end = 0;
  for (; end < text.size(); ++end) {
    const char byte = text[end];
    const bool is_inside = end + 1 < text.size() && (is_word_byte(text[end + 1]) || text[end + 1] == '/');
    if (stands_alone(byte) || contains(" \t\r\n,;()[]{}\"`!?", {&byte, 1})) break;
    if ((byte == '.' || byte == ':') && !is_inside) break;
    if (byte == '\'' && (end == 0 || !is_inside)) break;
    if (byte == '-' && end > 0 && is_inside && is_word_byte(text[end - 1]) && text[0] != '-') break;
  }
  return end;
}

/// The longest word of the vocabulary, or else one character.
std::size_t ideograph_length(std::string_view text) {
  constexpr std::size_t kBytesEach = 3;
  for (std::size_t length = 5 * kBytesEach; length > kBytesEach; length -= kBytesEach) {
    const std::string_view word = text.substr(0, length);
    if (word.size() == length && !contains(word, " ") && role_of(word) != Role::Term) return length;
  }
  const bool has_four_bytes = static_cast<unsigned char>(text[0]) >= 0xF0;
  return has_four_bytes ? kBytesEach + 1 : kBytesEach;
}

struct Token {
  std::string_view text;
  Role role;
};

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    const bool is_hyphen = rest[0] == '-' && at > 0 && is_word_byte(text[at - 1]);
    const std::size_t letters = is_hyphen ? 0 : word_length(rest);
    const std::size_t length = letters > 0 ? letters : stands_alone(rest[0]) ? ideograph_length(rest) : 1;
    const std::string_view token = rest.substr(0, length);
    const bool is_quoted = letters > 0 && at > 0 && length < rest.size() && text[at - 1] == rest[length] &&
                           contains("'\"`", rest.substr(length, 1));
    const bool is_word = is_ideograph(token) || (letters > 0 && token.find_first_not_of("-*#") != token.npos);
    const Role role = token == "-" && !is_hyphen ? Role::Stop : is_quoted ? Role::Term : role_of(token);
    if (is_word || is_quoted || role != Role::Term) tokens.push_back({token, role});
    at += length;
  }
  return tokens;
}

/// As "yarn" is in "never use npm, yarn or bun": a single term between commas.
bool is_list_item(const std::vector<Token>& tokens, std::size_t index) {
  const auto ends_clause = [&](std::size_t at) { return at >= tokens.size() || tokens[at].role >= Role::Comma; };
  return !ends_clause(index) && tokens[index].role == Role::Term && ends_clause(index + 1);
}

/// Some words have a role only beside another: "instead of", the "not" of "tabs not spaces", the "no" of "no we use".
Role role_in_place(const std::vector<Token>& tokens, std::size_t index) {
  const std::string word = to_lower(tokens[index].text);
  if (word == "no" && index + 1 < tokens.size() &&
      has_phrase(tokens[index + 1].text, {"no", "i", "we", "you", "it", "that", "the", "use", "just", "please"})) {
    return Role::Stop;
  }
  if (index == 0) return tokens[index].role;
  const Token& previous = tokens[index - 1];
  if (word == "of" && to_lower(previous.text) == "instead") return Role::Contrast;
  if (word == "not" && (previous.role == Role::Term || previous.role == Role::Comma)) return Role::Contrast;
  return tokens[index].role;
}

bool has_phrase_at(std::string_view lower, std::size_t at, std::string_view phrase) {
  const std::size_t end = at + phrase.size();
  const bool begins_in_word = at > 0 && is_word_byte(phrase.front()) && is_word_byte(lower[at - 1]);
  const bool ends_in_word = end < lower.size() && is_word_byte(phrase.back()) && is_word_byte(lower[end]);
  return lower.substr(at).starts_with(phrase) && !begins_in_word && !ends_in_word;
}

}  // namespace

std::vector<Clause> clauses_of(std::string_view text) {
  const std::string plain = replace_all(text, "’", "'");
  const std::vector<Token> tokens = tokens_of(plain);
  std::vector<Clause> clauses(1);
  bool denies = false;
  for (std::size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view word = tokens[index].text;
    const Role role = role_in_place(tokens, index);
    Clause& clause = clauses.back();
    if (role == Role::Term) clause.terms.push_back({stem_of(word), std::string(word), denies});
    if (role == Role::Denial) clause.is_negative = true;
    if (role == Role::Denial || role == Role::Contrast) denies = true;
    const bool list_goes_on = role == Role::Comma && !clause.terms.empty() && is_list_item(tokens, index + 1);
    if (role >= Role::Comma && !list_goes_on) {
      clauses.emplace_back();
      denies = false;
    }
  }
  std::erase_if(clauses, [](const Clause& clause) { return clause.terms.empty(); });
  return clauses;
}

Stems stems_of(std::string_view text) {
  Stems stems;
  for (const Clause& clause : clauses_of(text)) {
    for (const Term& term : clause.terms) stems.insert(term.stem);
  }
  return stems;
}

bool is_value(std::string_view stem) {
  return std::ranges::any_of(
      stem, [](char byte) { return static_cast<unsigned char>(byte) < 0x80 && !is_letter(byte) && byte != '\''; });
}

std::size_t count_shared(const Stems& one, const Stems& other) {
  return static_cast<std::size_t>(std::ranges::count_if(one, [&](const auto& stem) { return other.contains(stem); }));
}

double overlap(const Stems& one, const Stems& other) {
  const std::size_t smaller = std::min(one.size(), other.size());
  return smaller == 0 ? 0 : static_cast<double>(count_shared(one, other)) / static_cast<double>(smaller);
}

bool has_phrase(std::string_view text, Phrases phrases) {
  const std::string lower = to_lower(replace_all(text, "’", "'"));
  return std::ranges::any_of(phrases, [&](std::string_view phrase) {
    for (std::size_t at = lower.find(phrase); at != std::string::npos; at = lower.find(phrase, at + 1)) {
      if (has_phrase_at(lower, at, phrase)) return true;
    }
    return false;
  });
}

std::size_t leading_phrase(std::string_view text, Phrases phrases) {
  const std::string lower = to_lower(text.substr(0, 100));
  const auto* found = std::ranges::find_if(phrases, [&](std::string_view it) { return has_phrase_at(lower, 0, it); });
  return found == phrases.end() ? 0 : found->size();
}

}  // namespace sleeptime
