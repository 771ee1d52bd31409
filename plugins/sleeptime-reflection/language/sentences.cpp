#include "language/sentences.hpp"

#include "language/terms.hpp"

namespace sleeptime {
namespace {

std::string_view without_list_mark(std::string_view line) {
  line = trim(line);
  const std::size_t digits = std::min(line.find_first_not_of("0123456789"), line.size());
  if (digits == 0) return line.substr(leading_phrase(line, {"- ", "* ", "• "}));
  const std::size_t mark = leading_phrase(line.substr(digits), {". ", ") ", "、"});
  return mark == 0 ? line : line.substr(digits + mark);
}

bool ends_with_abbreviation(std::string_view text) {
  return text.ends_with("e.g") || text.ends_with("i.e") || text.ends_with(" vs") || text.ends_with(" ");
}

std::size_t first_sentence_length(std::string_view line) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (rest.starts_with('`') && rest.find('`', 1) != rest.npos) at += rest.find('`', 1);
    for (const std::string_view end : {"。", "！", "？", "! ", "? ", ". ", ".\" ", ".) "}) {
      if (rest.starts_with(end) && !(end == ". " && ends_with_abbreviation(line.substr(0, at)))) return at + end.size();
    }
  }
  return line.size();
}

}  // namespace

Strings sentences_of(std::string_view text) {
  Strings sentences;
  for (const std::string& line : lines_of(text)) {
    for (std::string_view rest = without_list_mark(line); !rest.empty();) {
      const std::size_t length = first_sentence_length(rest);
      std::string sentence = one_line(rest.substr(0, length), length + 1);
      if (!sentence.empty()) sentences.push_back(std::move(sentence));
      rest.remove_prefix(length);
    }
  }
  return sentences;
}

}  // namespace sleeptime
