#include "tools/command_output.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#include "base/ids.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

/// An escape sequence that stays open for longer is given up on.
constexpr std::size_t kMaxEscapeBytes = 4096;

std::string clean_output(std::string_view raw) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(raw, '\r')) {
    parts.push_back(strip_controls(replace_all(part, std::string_view("\0", 1), "␀")));
  }
  return join(parts, "\r");
}

/// The start of the last escape sequence if more bytes could still belong to it, else the end of `raw`.
std::size_t open_escape_start(std::string_view raw) {
  const std::string_view window = raw.substr(raw.size() - std::min(raw.size(), kMaxEscapeBytes));
  const std::size_t escape = window.rfind('\x1b');
  if (escape == std::string_view::npos) return raw.size();
  const std::string sequence(window.substr(escape));
  const bool swallows_a_letter = clean_output(sequence + 'm') == clean_output(sequence);
  return swallows_a_letter ? raw.size() - sequence.size() : raw.size();
}

/// The length of the part of `raw` whose meaning no later byte can change.
std::size_t settled_length(std::string_view raw) {
  if (const std::size_t escape = open_escape_start(raw); escape < raw.size()) return escape;
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, raw.size()); ++back) {
    const std::size_t at = raw.size() - back;
    const auto byte = static_cast<unsigned char>(raw[at]);
    if (byte < 0x80) break;
    if (byte >= 0xC0) return utf8_sequence_length(raw.substr(at)) == 0 ? at : raw.size();
  }
  return raw.size();
}

}  // namespace

std::string OutputCleaner::feed(std::string_view raw) {
  unfinished_ += raw;
  const std::size_t settled = settled_length(unfinished_);
  std::string text = clean_output(std::string_view(unfinished_).substr(0, settled));
  unfinished_.erase(0, settled);
  return text;
}

std::string OutputCleaner::finish() { return clean_output(std::exchange(unfinished_, {})); }

void CommandOutput::append(std::string_view text) {
  for (std::size_t at = 0; (at = text.find('\r')) != std::string_view::npos; text.remove_prefix(at + 1)) {
    append_without_returns(text.substr(0, at));
    is_after_return_ = true;
  }
  append_without_returns(text);
}

void CommandOutput::append_without_returns(std::string_view text) {
  if (text.empty()) return;
  if (std::exchange(is_after_return_, false) && !text.starts_with('\n')) {
    recent_.resize(recent_.size() - std::min(last_line_bytes_, recent_.size()));
    total_bytes_ -= last_line_bytes_;
    if (last_line_bytes_ > 0) has_redrawn_ = true;
    last_line_bytes_ = 0;
    write_log("\r");
  }
  const std::size_t last_break = text.rfind('\n');
  last_line_bytes_ =
      last_break == std::string_view::npos ? last_line_bytes_ + text.size() : text.size() - last_break - 1;
  recent_ += text;
  total_bytes_ += text.size();
  line_breaks_ += static_cast<std::size_t>(std::ranges::count(text, '\n'));
  if (overflowed_) {
    write_log(text);
  } else if (total_bytes_ > kMaxOutputBytes || total_lines() > kMaxOutputLines) {
    overflowed_ = true;
    open_log();
    write_log(recent_);
  }
  if (recent_.size() > 4 * kMaxOutputBytes) recent_.erase(0, recent_.size() - 2 * kMaxOutputBytes);
}

CommandOutput::Tail CommandOutput::tail() const {
  if (!overflowed_) return {recent_};
  const std::string_view recent = recent_;
  std::string_view shown = utf8_tail(recent, kMaxOutputBytes);  // For a last line that is too long by itself.
  std::size_t lines = 0;
  for (std::size_t start = recent.size(); lines < kMaxOutputLines && start > 1; ++lines) {
    start = recent.rfind('\n', start - 2) + 1;
    if (recent.size() - start > kMaxOutputBytes) break;
    shown = recent.substr(start);
  }
  return {std::string(shown), Truncation{total_lines(), total_bytes_, std::max<std::size_t>(lines, 1), shown.size()}};
}

std::size_t CommandOutput::total_lines() const {
  return line_breaks_ + (recent_.empty() || recent_.ends_with('\n') ? 0 : 1);
}

void CommandOutput::open_log() {
  std::error_code ignored;
  const Path folder = log_folder_.empty() ? fs::temp_directory_path(ignored) : log_folder_;
  const Path path = (folder.empty() ? "/tmp" : folder) / ("piso-bash-" + random_hex(16) + ".log");
  log_ = Fd(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (log_) log_path_ = path;
}

void CommandOutput::write_log(std::string_view text) {
  if (!log_) return;
  const std::string_view part = utf8_head(text, kMaxLogBytes - logged_bytes_);
  logged_bytes_ += part.size();
  const bool written = write_all(log_.get(), part);
  if (!written) unlink(std::exchange(log_path_, {}).c_str());  // The disk is full: give the space back.
  if (!written || part.size() < text.size()) log_ = {};
}

}  // namespace piso
