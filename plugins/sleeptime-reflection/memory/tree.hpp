// Memory as a value: its files, and the rules that they obey.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "memory/document.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace sleeptime {

/// Each file's bytes, by its path.
using Tree = std::map<std::string, std::string>;

inline constexpr const char* kIndexFile = "MEMORY.md";
/// For the facts that did not fit into their own file.
inline constexpr std::string_view kOverflowFolder = "overflow/";
inline constexpr std::size_t kMaxFileCharacters = 20'000;
inline constexpr std::size_t kMaxPromptCharacters = 65'536;

Tree initial_tree();
/// The regular files below a folder, without `.git`.
Tree read_tree(const Path& folder);
/// Returns a file as UTF-8 with LF line ends, or an empty text if there is no such file.
std::string text_in(const Tree& tree, const std::string& path);
/// Returns the paths of the files that were added, changed or removed.
Strings changed_paths(const Tree& before, const Tree& after);

/// Whether a file is no part of memory: it is hidden, has an unusual name, or is neither Markdown nor under `skills/`.
bool is_stray(std::string_view path);
inline bool is_root_file(std::string_view path) { return !contains(path, "/"); }
bool needs_front_matter(std::string_view path);
/// Returns the key of a file under `projects/<key>/`, and an empty text for any other.
std::string project_of(std::string_view path);
/// The file for what holds in one project.
std::string notes_of(const std::string& project);
/// The most that a session can have in its prompt: the root files and the largest project's.
std::size_t prompt_characters(const Tree& tree);

/// Whether a file, or the part of memory that is in the prompt, is near its limit.
bool is_nearly_full(const Tree& tree);

/// The first rule that a change breaks, in words that a model can act on. What the user's own edits had broken
/// before is no reason to refuse it.
std::optional<std::string> find_violation(const Tree& before, const Tree& after);
/// Describes a file of ten lines or more that loses over half of them. There is no value if none does.
std::optional<std::string> find_wipe(const Tree& before, const Tree& after);

}  // namespace sleeptime
