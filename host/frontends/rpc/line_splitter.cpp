#include "frontends/rpc/line_splitter.hpp"

#include <utility>

#include "base/text.hpp"

namespace piso::rpc {

void LineSplitter::feed(std::string_view bytes) {
  for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos; bytes.remove_prefix(end + 1)) {
    extend_line(bytes.substr(0, end));
    end_line();
  }
  extend_line(bytes);
}

void LineSplitter::end_line() {
  const std::string line = std::exchange(line_, {});
  if (!std::exchange(too_long_, false) && !trim(line).empty()) on_line_(trim(line));
}

void LineSplitter::extend_line(std::string_view part) {
  if (too_long_) return;
  too_long_ = line_.size() + part.size() > max_line_bytes_;
  if (too_long_) {
    on_line_(std::nullopt);
  } else {
    line_ += part;
  }
}

}  // namespace piso::rpc
