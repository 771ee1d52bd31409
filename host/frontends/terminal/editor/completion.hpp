// What the word at the caret may become.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "runtime/extensions.hpp"

namespace piso::terminal {

struct Candidate {
  std::string text;  ///< Takes the word's place.
  std::string description;
};

struct Completion {
  enum class Kind { Command, Mention, Path, Plugin };

  Kind kind = Kind::Path;
  std::size_t start = 0;  ///< Of the word, which ends at the caret.
  std::vector<Candidate> candidates;
};

/// The kind and start of the word that `before_caret` ends with.
Completion word_at_end(std::string_view before_caret);

std::vector<Candidate> complete_command(std::string_view word, const std::vector<CommandInfo>& commands);
/// `files` are the project's; a word that leads out of it is completed as a path.
std::vector<Candidate> complete_mention(std::string_view word, const std::vector<std::string>& files, const Path& cwd);
std::vector<Candidate> complete_path(std::string_view word, const Path& cwd);

/// What a word such as `@"my no` asks for.
std::string_view mention_query(std::string_view word);
/// As many as a menu holds, the best match first. Of equal matches, the one nearer the top is likelier to be meant.
std::vector<std::string> best_files(std::string_view query, const std::vector<std::string>& files);

}  // namespace piso::terminal
