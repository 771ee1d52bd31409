#include "tools/listing.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "tools/output_limits.hpp"

namespace piso {

void Listing::add_item(std::string_view line) {
  over_items_ = !has_room_for_item();
  add_line(line);
  ++items_;
}

void Listing::add_line(std::string_view line) {
  if (overflowed()) return;
  const std::string clean = replace_all(strip_controls(line), "\n", "\\n");  // A file name can hold anything.
  over_bytes_ = text_.size() + clean.size() >= kMaxOutputBytes;
  over_lines_ = ++lines_ > kMaxOutputLines;
  if (!overflowed()) text_.append(text_.empty() ? "" : "\n").append(clean);
}

void Listing::add_notice(std::string_view notice) {
  if (!contains(notices_, notice)) notices_.append(notice).append(" ");
}

ToolResult Listing::result() const {
  std::string notices = notices_;
  Json details;
  if (over_bytes_) {
    notices +=
        fmt::format("Stopped at the limit of {}. Narrow the request to see the rest.", format_size(kMaxOutputBytes));
    details["truncation"] = {{"truncated", true}, {"truncatedBy", "bytes"}, {"maxBytes", kMaxOutputBytes}};
  } else if (over_lines_) {
    notices += fmt::format("Stopped at the limit of {} lines. Narrow the request to see the rest.", kMaxOutputLines);
    details["truncation"] = {{"truncated", true}, {"truncatedBy", "lines"}, {"maxLines", kMaxOutputLines}};
  } else if (over_items_) {
    notices += fmt::format("Stopped at {} {}. Use limit={} for more.", max_items_, wording_.items, 2 * max_items_);
    details[std::string(wording_.limit_key)] = max_items_;
  }
  const std::string text = text_.empty() ? std::string(wording_.when_empty) : text_;
  return {.content = {Text{notices.empty() ? text : with_notice(text, trim(notices))}}, .details = to_raw(details)};
}

}  // namespace piso
