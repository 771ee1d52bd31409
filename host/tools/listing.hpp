#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/message.hpp"

namespace piso {

/// The result of grep, find or ls: lines, up to a number of items and the output limit.
class Listing {
 public:
  struct Wording {
    std::string_view items;       ///< `matches`
    std::string_view when_empty;  ///< `No matches found`
    std::string_view limit_key;   ///< The field of the details that says that the limit was reached.
  };

  Listing(Wording wording, std::size_t max_items) : wording_(wording), max_items_(max_items) {}

  void add_item(std::string_view line);
  /// A line that belongs to an item and does not count as one.
  void add_line(std::string_view line);
  /// Said once below the lines, however often it is added.
  void add_notice(std::string_view notice);

  bool has_room_for_item() const { return items_ < max_items_; }
  /// Whether something was left out, so that there is no use in looking further.
  bool overflowed() const { return over_items_ || over_bytes_ || over_lines_; }

  ToolResult result() const;

 private:
  Wording wording_;
  std::size_t max_items_;
  std::size_t items_ = 0;
  std::size_t lines_ = 0;
  bool over_lines_ = false;
  bool over_items_ = false;
  bool over_bytes_ = false;
  std::string text_;
  std::string notices_;
};

}  // namespace piso
