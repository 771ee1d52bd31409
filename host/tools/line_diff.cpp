#include "tools/line_diff.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include <fmt/core.h>

#include "base/text.hpp"

namespace piso {
namespace {

constexpr std::size_t kDiffContextLines = 4;
constexpr std::size_t kMaxDiffLineBytes = 2000;
constexpr std::size_t kMaxDiffBytes = 256 * 1024;
/// Past this many added and removed lines, the search for the shortest diff is given up.
constexpr long kMaxDiffDistance = 1000;

using DiffLines = std::span<const std::string_view>;

std::vector<std::string_view> lines_to_compare(std::string_view text) {
  auto lines = split(text, '\n');
  if (lines.back().empty()) lines.pop_back();
  return lines;
}

/// One of ' ', '-' and '+' for each line of the diff, by Myers's greedy algorithm.
std::string edit_script(DiffLines before, DiffLines after) {
  // rounds[d][i]: how far into `before` d changes get, if i of them are removals.
  std::vector<std::vector<long>> rounds;
  const auto comes_by_adding = [&](long d, long i) {
    return i == 0 || (i < d && rounds[d - 1][i - 1] < rounds[d - 1][i]);
  };
  const auto start_of = [&](long d, long i) {
    return d == 0 ? 0 : comes_by_adding(d, i) ? rounds[d - 1][i] : rounds[d - 1][i - 1] + 1;
  };
  const auto trace_back = [&](long d, long i) {
    std::string script;
    for (; d >= 0; --d) {
      script.append(rounds[d][i] - start_of(d, i), ' ');
      if (d > 0) script += comes_by_adding(d, i) ? '+' : '-';
      if (script.ends_with('-')) --i;
    }
    return std::string(script.rbegin(), script.rend());
  };

  for (long d = 0; d <= kMaxDiffDistance; ++d) {
    rounds.emplace_back(d + 1);
    for (long i = 0; i <= d; ++i) {
      long x = start_of(d, i);
      long y = x - i + (d - i);
      for (; x < std::ssize(before) && y < std::ssize(after) && before[x] == after[y]; ++x) ++y;
      rounds[d][i] = x;
      if (x == std::ssize(before) && y == std::ssize(after)) return trace_back(d, i);
    }
  }
  const auto same = static_cast<std::size_t>(rounds[0][0]);
  return std::string(same, ' ') + std::string(before.size() - same, '-') + std::string(after.size() - same, '+');
}

bool is_near_a_change(std::string_view script, std::size_t at) {
  const std::size_t from = at - std::min(at, kDiffContextLines);
  return script.substr(from, at - from + kDiffContextLines + 1).find_first_not_of(' ') != std::string_view::npos;
}

std::size_t count_lines(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < text.size(); at = std::min(text.find('\n', at), text.size()) + 1) ++count;
  return count;
}

/// Cuts the lines that both texts begin and end with, but for one more than is shown, so that a small change to a huge
/// file is cheap. Returns the number of lines that were cut from the beginning.
std::size_t cut_common_ends(std::string_view& before, std::string_view& after) {
  const auto same_start = static_cast<std::size_t>(std::ranges::mismatch(before, after).in1 - before.begin());
  std::size_t head = same_start;
  for (std::size_t kept = 0; kept < kDiffContextLines + 2 && head > 0; ++kept) {
    head = before.substr(0, head - (kept == 0 ? 0 : 1)).rfind('\n') + 1;
  }
  const std::size_t lines_cut = count_lines(before.substr(0, head));
  const auto same_end = static_cast<std::size_t>(
      std::mismatch(before.rbegin(), before.rend(), after.rbegin(), after.rend()).first - before.rbegin());
  std::string_view tail =
      before.substr(before.size() - std::min(same_end, std::min(before.size(), after.size()) - same_start));
  for (std::size_t kept = 0; kept < kDiffContextLines + 2 && !tail.empty(); ++kept) {
    tail.remove_prefix(std::min(tail.find('\n'), tail.size() - 1) + 1);
  }
  before = before.substr(head, before.size() - tail.size() - head);
  after = after.substr(head, after.size() - tail.size() - head);
  return lines_cut;
}

}  // namespace

LineDiff diff_lines(std::string_view before, std::string_view after) {
  const std::size_t width = std::to_string(std::max(count_lines(before), count_lines(after))).size();
  const std::size_t lines_cut = cut_common_ends(before, after);
  const auto old_lines = lines_to_compare(before);
  const auto new_lines = lines_to_compare(after);
  const std::string script = edit_script(old_lines, new_lines);

  LineDiff diff{.first_changed_line = lines_cut + script.find_first_not_of(' ') + 1};
  std::size_t old_number = 0;
  std::size_t new_number = 0;
  bool skipping = false;
  for (std::size_t at = 0; at < script.size(); ++at) {
    const char mark = script[at];
    if (mark != '+') ++old_number;
    if (mark != '-') ++new_number;
    const bool shown = diff.text.size() < kMaxDiffBytes && is_near_a_change(script, at);
    if (shown) {
      std::string_view line = mark == '+' ? new_lines[new_number - 1] : old_lines[old_number - 1];
      if (line.ends_with('\r')) line.remove_suffix(1);
      diff.text += fmt::format("{}{:>{}} {}\n", mark, lines_cut + (mark == '+' ? new_number : old_number), width,
                               utf8_head(line, kMaxDiffLineBytes));
    } else if (!skipping) {
      diff.text += std::string(width + 2, ' ') + "...\n";
    }
    skipping = !shown;
  }
  if (!diff.text.empty()) diff.text.pop_back();
  return diff;
}

}  // namespace piso
