#include "providers/http/sse.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.hpp"
#include "providers/failure.hpp"

namespace piso {

void SseSplitter::feed(std::string_view bytes) {
  while (!bytes.empty()) {
    if (std::exchange(after_carriage_return_, false) && bytes.front() == '\n') {
      bytes.remove_prefix(1);
      continue;
    }
    // Two searches for one byte each are far quicker than one search for either.
    const std::size_t line_feed = bytes.find('\n');
    const std::size_t end = std::min(line_feed, bytes.substr(0, line_feed).find('\r'));
    if (end == std::string_view::npos) return hold(partial_line_, bytes);

    if (partial_line_.empty()) {
      read_line(bytes.substr(0, end));
    } else {
      hold(partial_line_, bytes.substr(0, end));
      read_line(std::exchange(partial_line_, {}));
    }
    after_carriage_return_ = bytes[end] == '\r';
    bytes.remove_prefix(end + 1);
  }
}

void SseSplitter::read_line(std::string_view line) {
  if (line.empty()) {
    if (!trim(data_).empty()) deliver_({name_, std::string_view(data_).substr(0, data_.size() - 1)});
    name_.clear();
    data_.clear();
    return;
  }
  const std::string_view key = line.substr(0, line.find(':'));
  std::string_view value = line.substr(std::min(key.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);

  if (key == "event") name_ = value;
  if (key == "error") name_ = key;  // Older llama.cpp sends its errors in a field of this name.
  if (key == "data" || key == "error") {
    hold(data_, value);
    data_ += '\n';
  }
}

void SseSplitter::hold(std::string& buffer, std::string_view bytes) const {
  if (partial_line_.size() + data_.size() + bytes.size() > kMaxEventBytes) {
    throw ProviderFailure(Remedy::None, fmt::format("an event of the reply is above {} MiB", kMaxEventBytes >> 20));
  }
  buffer += bytes;
}

}  // namespace piso
