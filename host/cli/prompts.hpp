#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "runtime/prompt.hpp"

namespace piso {

/// All of standard input. Says so on standard error when a pipe stays silent, since that looks like a hang.
std::string read_piped_input(const std::stop_token& stop);

/// One prompt for each word. The piped text and the `@files` go in front of the first.
std::vector<Prompt> compose_prompts(const std::vector<std::string>& words, std::string_view piped, const Path& cwd);

/// The content of the file that `value` names, or else `value` itself.
std::string text_or_file(const std::string& value, const Path& cwd);

}  // namespace piso
