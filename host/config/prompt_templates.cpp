#include "config/prompt_templates.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <optional>
#include <span>

#include "base/text.hpp"
#include "config/folders.hpp"
#include "config/front_matter.hpp"

namespace piso {
namespace {

using Arguments = std::vector<MarkedText>;

constexpr std::string_view kArgumentSeparators = " \t\r\n";

bool skip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::optional<std::size_t> take_number(std::string_view& text) {
  std::size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

/// `rest` is a view into `whole`.
std::optional<MarkedText> take_quoted(std::string_view& rest, const MarkedText& whole) {
  const char quote = rest.front();
  if (quote != '"' && quote != '\'') return std::nullopt;
  MarkedText phrase;
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == quote) {
      rest.remove_prefix(at + 1);
      return phrase;
    }
    if (rest[at] == '\\' && rest.substr(at + 1).starts_with(quote)) ++at;
    phrase.append(whole.slice(rest.substr(at, 1)));
  }
  return std::nullopt;
}

/// `count` arguments from position `first`, which counts from 1.
MarkedText argument_range(const Arguments& arguments, std::size_t first, std::size_t count = SIZE_MAX) {
  const auto rest = std::span(arguments).subspan(std::min(first > 0 ? first - 1 : 0, arguments.size()));
  MarkedText joined;
  for (const MarkedText& argument : rest.first(std::min(count, rest.size()))) {
    if (&argument != &rest.front()) {
      // The words of one paste stay one range.
      const auto& before = joined.inserted();
      const auto& after = argument.inserted();
      const bool is_inside =
          !before.empty() && !after.empty() && before.back().end == joined.size() && after.front().start == 0;
      joined.append(" ", is_inside ? before.back().origin : Origin::Typed);
    }
    joined.append(argument);
  }
  return joined;
}

std::optional<MarkedText> take_plain_value(std::string_view& text, const Arguments& arguments) {
  if (skip_prefix(text, "@") || skip_prefix(text, "ARGUMENTS")) return argument_range(arguments, 1);
  const auto position = take_number(text);
  if (!position) return std::nullopt;
  return argument_range(arguments, *position, *position > 0 ? 1 : 0);
}

/// `inside` is what stands between the braces.
std::optional<MarkedText> braced_value(std::string_view inside, const Arguments& arguments) {
  if (!inside.starts_with("@:-") && skip_prefix(inside, "@:")) {
    const auto first = take_number(inside);
    const auto count = skip_prefix(inside, ":") ? take_number(inside) : SIZE_MAX;
    if (!first || !count || !inside.empty()) return std::nullopt;
    return argument_range(arguments, *first, *count);
  }
  const auto value = take_plain_value(inside, arguments);
  if (!value || !skip_prefix(inside, ":-")) return std::nullopt;
  return value->empty() ? MarkedText(inside, Origin::Template) : *value;
}

/// `text` follows a `$`. No value if that starts no placeholder.
std::optional<MarkedText> take_placeholder(std::string_view& text, const Arguments& arguments) {
  if (!text.starts_with('{')) return take_plain_value(text, arguments);
  const std::size_t end = text.find('}');
  if (end == std::string_view::npos) return std::nullopt;
  auto value = braced_value(text.substr(1, end - 1), arguments);
  if (value) text.remove_prefix(end + 1);
  return value;
}

PromptTemplate make_template(const Path& file, const MarkdownDocument& document) {
  const std::string described = document.field("description");
  return {.name = file.stem(),
          .description = described.empty() ? one_line(split(document.body, '\n').front(), 60) : described,
          .argument_hint = document.field("argument-hint"),
          .body = document.body,
          .file = file};
}

}  // namespace

std::vector<PromptTemplate> load_templates(const std::vector<Path>& places, const PathRules& rules, const Warn& warn) {
  std::vector<PromptTemplate> templates;
  for (const Path& place : places) {
    for (const Path& file : is_folder(place) ? visible_entries(place) : std::vector{place}) {
      const bool is_taken = std::ranges::count(templates, file.stem().native(), &PromptTemplate::name) > 0;
      if (file.extension() != ".md" || is_taken || !rules.allows(file)) continue;
      if (const auto document = read_markdown_document(file, warn)) templates.push_back(make_template(file, *document));
    }
  }
  return templates;
}

std::vector<MarkedText> split_template_arguments(const MarkedText& typed) {
  std::string_view text = typed.str();
  Arguments arguments;
  for (std::size_t start = 0; (start = text.find_first_not_of(kArgumentSeparators)) != std::string_view::npos;) {
    text.remove_prefix(start);
    MarkedText& argument = arguments.emplace_back(take_quoted(text, typed).value_or(MarkedText()));
    const std::string_view word = text.substr(0, text.find_first_of(kArgumentSeparators));
    argument.append(typed.slice(word));
    text.remove_prefix(word.size());
  }
  return arguments;
}

MarkedText fill_template(std::string_view body, const std::vector<MarkedText>& arguments) {
  MarkedText filled;
  for (std::size_t dollar = 0; (dollar = body.find('$')) != std::string_view::npos;) {
    filled.append(body.substr(0, dollar), Origin::Template);
    body.remove_prefix(dollar + 1);
    filled.append(take_placeholder(body, arguments).value_or(MarkedText("$", Origin::Template)));
  }
  return filled.append(body, Origin::Template);
}

}  // namespace piso
