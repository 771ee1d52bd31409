// Memory line by line. A single fact is one bullet.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "memory/tree.hpp"

namespace sleeptime {

/// The author of what the main agent's `remember` commits.
inline constexpr const char* kAgentAuthor = "Agent";

struct MemoryLine {
  std::string path;
  std::string text;  ///< As the file has it, so a bullet's begins with its dash.

  bool operator==(const MemoryLine&) const = default;
};

bool is_bullet(std::string_view line);
/// Returns the text on one line, and without its dash.
std::string bullet_text(std::string_view line);

/// The lines of `after` that no file of `before` has, but for blank ones and front matter.
std::vector<MemoryLine> lines_added(const Tree& before, const Tree& after);
/// Removes lines from the body of a file, and returns how many.
std::size_t remove_lines(Tree& tree, const std::string& path,
                         const std::function<bool(const std::string&)>& is_unwanted);
/// Returns false if the file has no such line.
bool remove_line(Tree& tree, const MemoryLine& line);

// The next three look in the file at `path`, in the root files and in the overflow, since a model often names the wrong
// file. For a file of a project they look in all files of that project.

std::vector<MemoryLine> bullets_beside(const Tree& tree, const std::string& path);
/// The line that says `text`, whatever its dash, case and full stop.
std::optional<MemoryLine> find_line(const Tree& tree, const std::string& path, std::string_view text);
/// The other bullet that is most like `text`, if any is so like it that it may be an earlier version.
std::optional<MemoryLine> similar_bullet(const Tree& tree, const std::string& path, std::string_view text);

/// The value of a tool's optional parameter. Small models write "none" there rather than leave it out.
std::string unless_placeholder(std::string_view value);
/// The path of the memory file that a model means by `name`. Throws if it can be none.
std::string memory_path(std::string_view name);

/// What add_bullet throws when the file, or the part of memory that is in the prompt, has no room left.
class MemoryIsFull : public piso::sdk::Error {
  using Error::Error;
};

/// Appends `text` as a bullet, making the file if need be. Throws if the result would break a rule.
MemoryLine add_bullet(Tree& tree, const std::string& path, std::string_view text);
/// The same, but a bullet that does not fit goes to a file under `overflow/`, which the prompt only lists.
MemoryLine add_bullet_or_overflow(Tree& tree, const std::string& path, std::string_view text);

}  // namespace sleeptime
