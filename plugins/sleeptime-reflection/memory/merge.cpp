#include "memory/merge.hpp"

#include <algorithm>
#include <iterator>

namespace sleeptime {
namespace {

/// What one side did at a line of the base.
struct LineChange {
  Strings added_before;
  std::optional<Strings> replacement;  ///< No value if the line stays.
};

/// One for each line, and one for the end.
std::vector<LineChange> line_changes_of(const Strings& base, const Strings& side) {
  std::vector<LineChange> changes(base.size() + 1);
  for (const Hunk& hunk : diff_lines(base, side)) {
    // A hunk's new lines replace its old ones in order; those left over follow them.
    auto next = hunk.added.begin();
    for (std::size_t line = hunk.start; line < hunk.start + hunk.count; ++line) {
      changes[line].replacement = next == hunk.added.end() ? Strings() : Strings{*next++};
    }
    changes[hunk.start + hunk.count].added_before.assign(next, hunk.added.end());
  }
  return changes;
}

/// Our lines and theirs, each in their order, with those that both have only once.
Strings interleave(Strings ours, const Strings& theirs) {
  if (ours.empty() || theirs.empty()) return ours.empty() ? theirs : ours;
  const std::vector<Hunk> hunks = diff_lines(ours, theirs);
  for (auto hunk = hunks.rbegin(); hunk != hunks.rend(); ++hunk) {
    ours.insert(ours.begin() + static_cast<std::ptrdiff_t>(hunk->start + hunk->count), hunk->added.begin(),
                hunk->added.end());
  }
  return ours;
}

std::string merge_text(const std::string& path, const std::string& base, const std::string& ours,
                       const std::string& theirs) {
  const Strings lines = lines_of(base);
  const std::vector<LineChange> our_changes = line_changes_of(lines, lines_of(ours));
  const std::vector<LineChange> their_changes = line_changes_of(lines, lines_of(theirs));
  std::string merged;
  const auto keep = [&](const Strings& kept) {
    for (const std::string& line : kept) merged.append(line).append("\n");
  };
  for (std::size_t line = 0; line <= lines.size(); ++line) {
    keep(interleave(our_changes[line].added_before, their_changes[line].added_before));
    if (line == lines.size()) break;
    const auto& our_line = our_changes[line].replacement;
    const auto& their_line = their_changes[line].replacement;
    if (our_line && their_line && our_line != their_line) {
      throw Conflict(fmt::format("both sides changed this line of {}: {}", path, one_line(lines[line], 200)));
    }
    keep(our_line.value_or(their_line.value_or(Strings{lines[line]})));
  }
  return merged;
}

}  // namespace

Tree merge_trees(const Tree& base, const Tree& ours, const Tree& theirs) {
  const Strings changed_by_us = changed_paths(base, ours);
  const Strings differing = changed_paths(ours, theirs);
  Tree merged = ours;
  for (const std::string& path : changed_paths(base, theirs)) {
    if (std::ranges::count(differing, path) == 0) continue;
    if (std::ranges::count(changed_by_us, path) == 0) {
      merged.erase(path);
      if (theirs.contains(path)) merged[path] = theirs.at(path);
    } else if (!ours.contains(path) || !theirs.contains(path)) {
      throw Conflict(fmt::format("one side changed {} and the other removed it", path));
    } else if (base.contains(path)) {
      merged[path] = merge_text(path, text_in(base, path), text_in(ours, path), text_in(theirs, path));
    } else {
      // Each side made the file. It can have only one front matter.
      const Document our_file = Document::parse(ours.at(path));
      const Document their_file = Document::parse(theirs.at(path));
      merged[path] = (our_file.front_matter.empty() ? their_file : our_file).front_matter +
                     merge_text(path, "", our_file.body, their_file.body);
    }
  }
  return merged;
}

PathSet merge_path_sets(const PathSet& base, PathSet ours, const PathSet& theirs) {
  std::erase_if(ours, [&](const std::string& path) { return base.contains(path) && !theirs.contains(path); });
  std::ranges::set_difference(theirs, base, std::inserter(ours, ours.end()));
  return ours;
}

}  // namespace sleeptime
