#include "frontends/terminal/markdown/markdown_stream.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "frontends/terminal/markdown/blocks.hpp"

namespace piso::terminal {
namespace {

constexpr std::size_t kLongestProseLine = 4096;
constexpr std::size_t kLongestCodeLine = 65536;
constexpr std::size_t kLargestBlock = 16384;
constexpr int kLinesOfLongParagraph = 12;

std::size_t run_length(std::string_view text, std::string_view characters) {
  return std::min(text.find_first_not_of(characters), text.size());
}

/// The backticks or tildes with which `line` opens a code fence, if it does.
std::string_view fence_marker(std::string_view line) {
  if (!line.starts_with("```") && !line.starts_with("~~~")) return {};
  const std::size_t length = run_length(line, line.substr(0, 1));
  return contains(line.substr(length), "`") ? "" : line.substr(0, length);
}

bool is_heading(std::string_view line) {
  const std::size_t level = run_length(line, "#");
  return level >= 1 && level <= 6 && line.substr(level).starts_with(' ');
}

bool is_list_item(std::string_view line) {
  const std::size_t digits = run_length(line, "0123456789");
  line.remove_prefix(digits);
  return line.size() > 1 && line[1] == ' ' && contains(digits > 0 ? ".)" : "-*+", line.substr(0, 1));
}

/// The first two lines of `block`, if they head a table.
std::string_view table_head(std::string_view block) {
  const std::size_t second = block.find('\n') + 1;
  const std::string_view divider = block.substr(second, block.find('\n', second) - second);
  const bool is_divider = contains(divider, "|") && run_length(divider, "|-: ") == divider.size();
  return is_divider ? block.substr(0, second + divider.size() + 1) : "";
}

/// The length of the first line, with its line break; 0 if it may still grow. An endless one is cut at a space.
std::size_t source_line_length(std::string_view text, std::size_t longest) {
  if (const std::size_t end = text.substr(0, longest).find('\n'); end != std::string_view::npos) {
    return end + 1;
  }
  if (text.size() <= longest) return 0;
  const std::string_view head = utf8_head(text, longest);
  const std::size_t space = head.rfind(' ');
  return space == std::string_view::npos ? std::max<std::size_t>(head.size(), 1) : space + 1;
}

}  // namespace

Lines MarkdownStream::take_settled(int width) {
  Lines rows;
  std::string_view rest = unread_;
  while (const std::size_t length = source_line_length(rest, fence_ ? kLongestCodeLine : kLongestProseLine)) {
    const bool is_whole = rest[length - 1] == '\n';
    read_line(strip_controls(rest.substr(0, length - (is_whole ? 1 : 0))), width, rows);
    if (!is_whole) close_block(width, rows);
    rest.remove_prefix(length);
  }
  unread_.erase(0, unread_.size() - rest.size());
  return rows;
}

Lines MarkdownStream::preview(int width) const {
  MarkdownStream ended = *this;
  if (!unread_.empty() && !unread_.ends_with('\n')) ended.add("\n");
  Lines rows = ended.take_settled(width);
  ended.close_block(width, rows);
  return rows;
}

void MarkdownStream::read_line(std::string_view line, int width, Lines& rows) {
  if (fence_) return read_code(line, width, rows);
  if (trim(line).empty()) {
    // Each one counts in the code of a list item.
    const bool is_first = !std::exchange(after_blank_, true);
    if (!block_.empty() && (is_first || block_.size() < kLargestBlock)) block_ += '\n';
    return;
  }

  const std::string_view marker = fence_marker(line);
  const bool stands_apart = !marker.empty() || is_heading(line);
  if (stands_apart || block_.empty() || starts_new_block(line)) {
    close_block(width, rows);
    wants_gap_ = wants_gap_ || after_blank_ || stands_apart;
  } else if (block_.size() > kLargestBlock) {
    const std::string head(table_head(block_));
    close_block(width, rows);
    block_ = head;
  }
  after_blank_ = false;

  if (marker.empty()) {
    block_.append(line).append("\n");
    ++block_lines_;
  } else {
    const std::string_view info = trim(line.substr(marker.size()));
    fence_ = Fence{std::string(marker), Highlighter(info.substr(0, info.find_first_of(" :,")))};
    emit({fence_row(info, width)}, rows);
  }
  if (is_heading(line)) {
    close_block(width, rows);
    wants_gap_ = true;
  }
}

void MarkdownStream::read_code(std::string_view line, int width, Lines& rows) {
  const std::string_view bare = trim(line);
  const bool closes = bare.starts_with(fence_->marker) && run_length(bare, bare.substr(0, 1)) == bare.size();
  if (!closes || run_length(line, " ") > 3) return emit({fence_->highlighter.next_line(line)}, rows);
  emit({fence_row("", width)}, rows);
  fence_.reset();
  wants_gap_ = true;
}

bool MarkdownStream::starts_new_block(std::string_view line) const {
  if (line.starts_with(' ') || line.starts_with('\t')) return false;
  return after_blank_ || is_list_item(line) || (block_lines_ >= kLinesOfLongParagraph && !contains(line, "|"));
}

void MarkdownStream::close_block(int width, Lines& rows) {
  emit(render_blocks(std::exchange(block_, {}), base_, width), rows);
  block_lines_ = 0;
}

void MarkdownStream::emit(Lines lines, Lines& rows) {
  if (lines.empty()) return;
  if (std::exchange(wants_gap_, false) && has_rows_) rows.emplace_back();
  has_rows_ = true;
  append(rows, std::move(lines));
}

Lines render_markdown(std::string_view markdown, int width, const Style& base) {
  MarkdownStream stream(base);
  stream.add(markdown);
  return stream.preview(width);
}

}  // namespace piso::terminal
