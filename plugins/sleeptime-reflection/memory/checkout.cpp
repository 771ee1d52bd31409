#include "memory/checkout.hpp"

#include <algorithm>

#include "memory/merge.hpp"

namespace sleeptime {
namespace {

using Content = std::optional<std::string>;  ///< No value where there is no file.

Content content_in(const Tree& tree, const std::string& path) {
  return tree.contains(path) ? Content(tree.at(path)) : std::nullopt;
}

/// The user's version of a file, with the commit's change too where the two do not collide.
Content merge_edit(const std::string& path, const Content& before, const Content& edited, const Content& after) try {
  const auto as_tree = [&](const Content& content) { return content ? Tree{{path, *content}} : Tree(); };
  return content_in(merge_trees(as_tree(before), as_tree(edited), as_tree(after)), path);
} catch (const Conflict&) {
  return edited;
}

}  // namespace

Checkout::Checkout(const Path& folder, Repository& repository)
    : root_(fs::canonical(folder)), record_(root_ / ".git/piso-checkout"), repository_(repository) {}

bool Checkout::move_main(const CommitId& from, const CommitId& to) { return move(from, from, to); }

bool Checkout::move_main_to_files(const CommitId& from, const CommitId& to) { return move(from, to, to); }

bool Checkout::move(const CommitId& expected, const CommitId& on_disk, const CommitId& to) {
  write_file(record_, fmt::format("{} {}\n", on_disk, to));
  const bool has_moved = repository_.swap_ref(kMainRef, expected, to);
  if (has_moved) {
    write_files({on_disk, to, fs::file_time_type::max()});
    repository_.reset_index(to);
  }
  remove_quietly(record_);
  return has_moved;
}

void Checkout::finish_interrupted(const CommitId& tip) {
  if (!fs::exists(record_) || !repository_.is_on_main() || repository_.is_amid_operation()) return;
  // If main is elsewhere, the crash came before the ref moved, or the user has committed since.
  if (const std::optional<Intent> intent = recorded_intent();
      intent && intent->to == tip && !repository_.is_index_at(tip)) {
    write_files(*intent);
    repository_.reset_index(tip);
  }
  remove_quietly(record_);
}

std::optional<Checkout::Intent> Checkout::recorded_intent() const {
  const Strings ids = words_of(read_file(record_).value_or(""));
  if (ids.size() != 2 || repository_.resolve(ids[0]).empty()) return std::nullopt;
  return Intent{ids[0], ids[1], fs::last_write_time(record_)};
}

void Checkout::write_files(const Intent& intent) const {
  const Tree before = repository_.tree(intent.from);
  const Tree after = repository_.tree(intent.to);
  Strings paths = changed_paths(before, after);
  // Removals come first, as a file may have become a folder, or a folder a file.
  std::ranges::stable_partition(paths, [&](const std::string& path) { return !after.contains(path); });
  for (const std::string& path : paths) {
    const Path file = root_ / path;
    if (fs::weakly_canonical(file) != file) continue;
    const Content on_disk = read_file(file);
    const Content old_content = content_in(before, path);
    const bool user_has_restored = on_disk && on_disk == old_content && fs::last_write_time(file) > intent.time;
    const Content wanted =
        user_has_restored ? on_disk : merge_edit(path, old_content, on_disk, content_in(after, path));
    if (wanted == on_disk) continue;
    if (wanted) {
      write_file(file, *wanted, Durability::PowerCut, root_ / ".git");
      continue;
    }
    std::error_code not_empty;
    for (Path emptied = file; emptied != root_ && fs::remove(emptied, not_empty);) emptied = emptied.parent_path();
  }

  const PathSet had_bit = repository_.executables(intent.from);
  const PathSet has_bit = repository_.executables(intent.to);
  for (const auto& [path, bytes] : after) {
    const Path file = root_ / path;
    if (!had_bit.contains(path) && !has_bit.contains(path)) continue;
    if (fs::is_regular_file(file) && fs::weakly_canonical(file) == file) set_run_bit(file, has_bit.contains(path));
  }
}

}  // namespace sleeptime
