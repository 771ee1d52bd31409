#include "mcp/protocol/framing.hpp"

#include <charconv>

namespace mcp {

void check_message_size(std::size_t bytes) {
  if (bytes > kMaxMessageBytes) fail("it sent a message of more than {} MiB", kMaxMessageBytes >> 20);
}

std::vector<Json> parse_messages(std::string_view text) {
  if (!sdk::contains(text, "\"jsonrpc\"")) return {};
  text = sdk::trim(sdk::without_bom(text));
  if (!text.starts_with('{') && !text.starts_with("[{")) return {};  // A line of a log, which quotes a message.
  Json json;
  try {
    json = Json::parse(text);
  } catch (const sdk::Error&) {
    fail("it sent a message that is not JSON, or is nested more than 256 levels deep");
  }
  std::vector<Json> messages = json.is_array() ? json.items() : std::vector<Json>(1, json);
  std::erase_if(messages, [](const Json& message) { return !message.contains("jsonrpc"); });
  return messages;
}

std::vector<std::string> LineSplitter::feed(std::string_view bytes) {
  std::vector<std::string> lines;
  while (!bytes.empty()) {
    if (std::exchange(follows_return_, false) && bytes.starts_with('\n')) bytes.remove_prefix(1);
    const std::size_t end = bytes.find_first_of(line_ends_);
    unfinished_ += bytes.substr(0, end);
    check_message_size(unfinished_.size());
    if (end == bytes.npos) break;
    follows_return_ = bytes[end] == '\r';
    lines.push_back(std::exchange(unfinished_, {}));
    bytes.remove_prefix(end + 1);
  }
  return lines;
}

std::vector<std::string> EventStream::feed(std::string_view bytes) {
  std::vector<std::string> events;
  for (const std::string& line : lines_.feed(bytes)) {
    if (!line.empty()) {
      read_field(sdk::without_bom(line));
      continue;
    }
    if (!data_.empty() && (type_.empty() || type_ == "message")) events.push_back(data_.substr(0, data_.size() - 1));
    last_id_ = id_;
    data_.clear();
    type_.clear();
  }
  return events;
}

void EventStream::read_field(std::string_view line) {
  const std::string_view name = line.substr(0, line.find(':'));
  std::string_view value = line.substr(std::min(name.size() + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);
  if (name == "data") {
    data_.append(value).push_back('\n');
    check_message_size(data_.size());
  } else if (name == "event") {
    type_ = value;
  } else if (name == "id") {
    id_ = value;
  } else if (name == "retry") {
    unsigned milliseconds = 0;
    const auto read = std::from_chars(value.data(), value.data() + value.size(), milliseconds);
    if (read.ec == std::errc()) retry_ = Millis(milliseconds);
  }
}

}  // namespace mcp
