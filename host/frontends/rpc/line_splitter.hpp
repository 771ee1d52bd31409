#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace piso::rpc {

/// Cuts a byte stream at each LF, and nowhere else, in bounded memory. Blank lines are passed over.
class LineSplitter {
 public:
  /// Gets no value, once and as soon as that is known, for a line above the limit.
  using OnLine = std::function<void(std::optional<std::string_view>)>;

  LineSplitter(std::size_t max_line_bytes, OnLine on_line)
      : max_line_bytes_(max_line_bytes), on_line_(std::move(on_line)) {}

  void feed(std::string_view bytes);
  /// At the end of the input, where the last line may lack its LF.
  void end_line();

 private:
  void extend_line(std::string_view part);

  std::size_t max_line_bytes_;
  OnLine on_line_;
  std::string line_;
  bool too_long_ = false;
};

}  // namespace piso::rpc
