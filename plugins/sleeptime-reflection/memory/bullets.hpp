// Single facts: one bullet each.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "memory/tree.hpp"

namespace sleeptime {

struct Bullet {
  std::string path;
  std::string text;  ///< Without its dash.
};

// These look in the file at `path` and in the root files, since a model often names the wrong one.

/// Adds `text` to a file as a bullet, making the file if need be, and returns the line. If it is there already there
/// is no value, and `path` becomes the file that has it.
/// Throws if the path is no memory file's, or the result would break a rule.
std::optional<std::string> add_bullet(Tree& tree, std::string& path, std::string_view text);

/// Removes the bullet that says `outdated`, unless that is the same as `successor`. False if there is none.
bool remove_bullet(Tree& tree, const std::string& path, std::string_view outdated, std::string_view successor);
/// The other bullet that is most like `text`, if any is so like it that it may be an earlier version.
std::optional<Bullet> similar_bullet(const Tree& tree, const std::string& path, std::string_view text);

}  // namespace sleeptime
