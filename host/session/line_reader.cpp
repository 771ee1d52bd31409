#include "session/line_reader.hpp"

#include <algorithm>
#include <cstring>

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

std::size_t read_into(int fd, std::uint64_t offset, char* bytes, std::size_t length) {
  for (;;) {
    const ssize_t count = pread(fd, bytes, length, static_cast<off_t>(offset));
    if (count >= 0) return static_cast<std::size_t>(count);
    if (errno != EINTR) throw_errno("cannot read the session");
  }
}

std::string_view without_padding(std::string_view text) {
  text = without_bom(text);
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace

std::optional<LineReader::Line> LineReader::next() {
  bool too_long = false;
  for (std::size_t searched = 0;;) {
    const std::string_view unread(buffer_.data() + begin_, end_ - begin_);
    const std::size_t line_feed = unread.find('\n', searched);
    const bool terminated = line_feed != std::string_view::npos;
    if (!terminated) {
      searched = unread.size();
      if (searched > kMaxEntryBytes) {
        too_long = true;
        begin_ = end_;
        searched = 0;
      }
      if (fill()) continue;
      if (begin_ == end_ && !too_long) return std::nullopt;
    }

    const std::size_t length = terminated ? line_feed : end_ - begin_;
    const std::string_view text = without_padding({buffer_.data() + begin_, too_long ? 0 : length});
    begin_ += length + (terminated ? 1 : 0);
    ++number_;
    searched = 0;
    if (text.empty() && !too_long) continue;
    return Line{.text = text,
                .offset = buffer_offset_ + static_cast<std::uint64_t>(text.data() - buffer_.data()),
                .end = buffer_offset_ + begin_,
                .number = number_,
                .terminated = terminated};
  }
}

bool LineReader::fill() {
  // Starts small for those who want only the header, and stays small enough for the processor's cache.
  constexpr std::size_t kFirstBytes = 4 << 10;
  constexpr std::size_t kUsualBytes = 128 << 10;

  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  buffer_offset_ += begin_;
  end_ -= begin_;
  begin_ = 0;
  if (end_ == buffer_.size() || buffer_.size() < kUsualBytes) {
    const std::size_t doubled = std::max(buffer_.size() * 2, kFirstBytes);
    buffer_.resize(doubled < kMaxEntryBytes ? doubled : kMaxEntryBytes + 1);
  }
  const std::size_t count = read_into(fd_, buffer_offset_ + end_, buffer_.data() + end_, buffer_.size() - end_);
  end_ += count;
  return count > 0;
}

std::string read_at(int fd, std::uint64_t offset, std::size_t length) {
  std::string bytes(length, '\0');
  std::size_t filled = 0;
  while (filled < length) {
    const std::size_t count = read_into(fd, offset + filled, bytes.data() + filled, length - filled);
    if (count == 0) break;
    filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

std::uint64_t size_of(int fd) {
  struct stat status{};
  if (fstat(fd, &status) != 0) throw_errno("cannot read the session");
  return static_cast<std::uint64_t>(status.st_size);
}

}  // namespace piso
