#include "memory/git.hpp"
#include "memory/libgit2.hpp"

namespace sleeptime {
namespace {

GitHandle<git_patch> make_patch(const std::string& before, const std::string& after, std::uint32_t context_lines) {
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  options.flags = GIT_DIFF_FORCE_TEXT;
  options.context_lines = context_lines;
  return make_git(GIT(patch_free), GIT(patch_from_buffers), before.data(), before.size(), "a", after.data(),
                  after.size(), "b", &options);
}

/// `visit` gets each hunk, and its lines with their signs.
void for_each_hunk(git_patch* patch, const std::function<void(const git_diff_hunk&, const Strings&)>& visit) {
  for (std::size_t index = 0; index < GIT(patch_num_hunks)(patch); ++index) {
    const git_diff_hunk* hunk = nullptr;
    std::size_t line_count = 0;
    check_git(GIT(patch_get_hunk)(&hunk, &line_count, patch, index));
    Strings lines;
    for (std::size_t number = 0; number < line_count; ++number) {
      const git_diff_line* line = nullptr;
      check_git(GIT(patch_get_line_in_hunk)(&line, patch, index, number));
      const std::string_view text(line->content, line->content_len);
      if (contains("+- ", {&line->origin, 1})) {
        lines.push_back(line->origin + std::string(text.substr(0, text.find('\n'))));
      }
    }
    visit(*hunk, lines);
  }
}

}  // namespace

std::vector<Hunk> diff_lines(const Strings& before, const Strings& after) {
  const auto whole = [](const Strings& lines) { return lines.empty() ? "" : join(lines, "\n") + '\n'; };
  const std::string old_text = whole(before);
  const std::string new_text = whole(after);
  std::vector<Hunk> hunks;
  for_each_hunk(make_patch(old_text, new_text, 0).get(), [&](const git_diff_hunk& range, const Strings& lines) {
    // git counts from 1, and names an insertion by the line before it.
    Hunk& hunk = hunks.emplace_back(Hunk{static_cast<std::size_t>(range.old_start - (range.old_lines > 0 ? 1 : 0)),
                                         static_cast<std::size_t>(range.old_lines)});
    for (const std::string& line : lines) {
      if (line.starts_with('+')) hunk.added.push_back(line.substr(1));
    }
  });
  return hunks;
}

std::string diff_trees(const Tree& before, const Tree& after) {
  std::string diff;
  for (const std::string& path : changed_paths(before, after)) {
    diff += fmt::format("--- {}\n+++ {}\n", before.contains(path) ? "a/" + path : "/dev/null",
                        after.contains(path) ? "b/" + path : "/dev/null");
    const std::string old_text = text_in(before, path);
    const std::string new_text = text_in(after, path);
    for_each_hunk(make_patch(old_text, new_text, 2).get(), [&](const git_diff_hunk& range, const Strings& lines) {
      diff += fmt::format("@@ -{},{} +{},{} @@\n{}\n", range.old_start, range.old_lines, range.new_start,
                          range.new_lines, join(lines, "\n"));
    });
  }
  return diff;
}

}  // namespace sleeptime
