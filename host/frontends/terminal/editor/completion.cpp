#include "frontends/terminal/editor/completion.hpp"

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "frontends/terminal/text/fuzzy.hpp"

namespace piso::terminal {
namespace {

constexpr std::size_t kMaxCandidates = 200;

/// A folder's quote stays open, since more of the path will follow.
std::string quoted_path(const std::string& path) {
  if (path.ends_with('/')) return contains(path, " ") ? '"' + path : path;
  return (contains(path, " ") ? '"' + path + '"' : path) + ' ';
}

std::string_view unquoted(std::string_view word) { return word.substr(word.starts_with('"') ? 1 : 0); }

}  // namespace

Completion word_at_end(std::string_view before_caret) {
  std::size_t start = before_caret.find_last_of(" \t\n") + 1;
  const std::size_t quote = before_caret.rfind("@\"");
  if (quote != std::string_view::npos && before_caret.find_first_of("\"\n", quote + 2) == std::string_view::npos) {
    start = quote;
  }
  const std::string_view word = before_caret.substr(start);
  if (start == 0 && word.starts_with('/') && !contains(word.substr(1), "/")) return {Completion::Kind::Command, start};
  return {word.starts_with('@') ? Completion::Kind::Mention : Completion::Kind::Path, start};
}

std::vector<Candidate> complete_command(std::string_view word, const std::vector<CommandInfo>& commands) {
  const std::string_view name = word.substr(1);
  std::vector<std::size_t> matches =
      fuzzy_filter(name, commands, [](const CommandInfo& command) { return command.name; });
  const auto exact = std::ranges::find(matches, name, [&](std::size_t index) { return commands[index].name; });
  if (exact != matches.end()) std::rotate(matches.begin(), exact, exact + 1);
  std::vector<Candidate> candidates;
  candidates.reserve(matches.size());
  for (const std::size_t index : matches) {
    const CommandInfo& command = commands[index];
    const std::string hint = command.argument_hint.empty() ? "" : command.argument_hint + " · ";
    candidates.push_back({'/' + command.name + ' ', hint + command.description});
  }
  return candidates;
}

std::string_view mention_query(std::string_view word) { return unquoted(word.substr(1)); }

std::vector<std::string> best_files(std::string_view query, const std::vector<std::string>& files) {
  struct Ranked {
    int flaws;
    std::ptrdiff_t depth;
    std::size_t length;
    std::string_view file;

    auto operator<=>(const Ranked&) const = default;
  };
  std::vector<Ranked> ranked;
  for (const std::string& file : files) {
    const std::optional<int> score = match_score(query, file);
    if (!score || (file == query && file.ends_with('/'))) continue;
    ranked.push_back({-*score, std::count(file.begin(), file.end() - 1, '/'), query.empty() ? 0 : file.size(), file});
  }
  const auto last = ranked.begin() + static_cast<std::ptrdiff_t>(std::min(ranked.size(), kMaxCandidates));
  std::partial_sort(ranked.begin(), last, ranked.end());
  std::vector<std::string> best;
  std::transform(ranked.begin(), last, std::back_inserter(best),
                 [](const Ranked& one) { return std::string(one.file); });
  return best;
}

std::vector<Candidate> complete_mention(std::string_view word, const std::vector<std::string>& files, const Path& cwd) {
  const std::string_view query = mention_query(word);
  std::vector<Candidate> candidates;
  if (query.starts_with('/') || query.starts_with('~') || query.starts_with("../") || query.starts_with("./")) {
    candidates = complete_path(query, cwd);
  } else {
    for (const std::string& file : best_files(query, files)) candidates.push_back({quoted_path(file)});
  }
  for (Candidate& candidate : candidates) candidate.text.insert(0, "@");
  return candidates;
}

std::vector<Candidate> complete_path(std::string_view word, const Path& cwd) {
  word = unquoted(word);
  const std::string typed_folder(word.substr(0, word.rfind('/') + 1));
  const std::string_view prefix = word.substr(typed_folder.size());
  const Path folder = typed_folder.empty() ? cwd : resolve_path(typed_folder, cwd);
  std::vector<Candidate> candidates;
  std::error_code unreadable;
  for (fs::directory_iterator entry(folder, unreadable), end; entry != end; entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix) || (prefix.empty() && name.starts_with('.')) || one_line(name, name.size()) != name) {
      continue;
    }
    candidates.push_back({quoted_path(typed_folder + name + (entry->is_directory(unreadable) ? "/" : ""))});
  }
  std::ranges::sort(candidates, {}, &Candidate::text);
  return candidates;
}

}  // namespace piso::terminal
