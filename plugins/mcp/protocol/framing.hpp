// From a server's bytes to its messages. Past a limit, each part throws an Error that names it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mcp/support/context.hpp"

namespace mcp {

inline constexpr std::size_t kMaxMessageBytes = 16 << 20;

/// Throws if a message has grown to more than the limit.
void check_message_size(std::size_t bytes);

/// The messages in one JSON text, which is several for a batch. Text that is no JSON-RPC has none.
std::vector<Json> parse_messages(std::string_view text);

class LineSplitter {
 public:
  /// In an event stream a lone carriage return also ends a line.
  explicit LineSplitter(bool splits_at_return = false) : line_ends_(splits_at_return ? "\r\n" : "\n") {}

  /// The lines that these bytes complete, without their ends.
  std::vector<std::string> feed(std::string_view bytes);

 private:
  std::string_view line_ends_;
  std::string unfinished_;
  bool follows_return_ = false;
};

/// Server-sent events.
class EventStream {
 public:
  /// The data of each `message` event that these bytes complete.
  std::vector<std::string> feed(std::string_view bytes);

  const std::string& last_id() const { return last_id_; }
  std::optional<Millis> retry() const { return retry_; }

 private:
  void read_field(std::string_view line);

  LineSplitter lines_{true};
  std::string type_;
  std::string data_;
  std::string id_;
  std::string last_id_;  ///< Of the last event that has come whole.
  std::optional<Millis> retry_;
};

}  // namespace mcp
