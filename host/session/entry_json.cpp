#include "session/entry_json.hpp"

#include <algorithm>

#include "base/clock.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "core/message_json.hpp"

namespace piso {
namespace {

/// The string after `"key":` in a piece of broken JSON.
std::string salvage_string(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(fmt::format("\"{}\":", key));
  if (at == std::string_view::npos) return {};
  text = trim(text.substr(at + key.size() + 3));
  const std::size_t end = text.find('"', 1);
  const Json value = parse_entry(text.substr(0, end == std::string_view::npos ? 0 : end + 1));
  return value.is_string() ? value.get<std::string>() : std::string();
}

std::optional<Message::Body> summary_or_custom_body(const Json& entry) {
  const std::string type = string_field(entry, "type");
  if (type == "custom_message") {
    return CustomMessage{string_field(entry, "customType"), content_from_json(field(entry, "content")),
                         bool_field(entry, "display", true), to_raw(field(entry, "details"))};
  }
  std::string summary = string_field(entry, "summary");
  if (type == "compaction") return CompactionSummary{std::move(summary), integer_field(entry, "tokensBefore")};
  if (type == "branch_summary" && !summary.empty()) {
    return BranchSummary{std::move(summary), string_field(entry, "fromId")};
  }
  return std::nullopt;
}

}  // namespace

Json parse_entry(std::string_view line) {
  try {
    return is_valid_utf8(line) ? parse_json(line, kMaxOwnJsonDepth) : parse_json(sanitize_utf8(line), kMaxOwnJsonDepth);
  } catch (const Error&) {
    return nullptr;
  }
}

Json to_json(const SessionHeader& header) {
  Json json{{"type", "session"},
            {"version", kSessionVersion},
            {"id", header.id},
            {"timestamp", header.timestamp},
            {"cwd", header.cwd.native()}};
  if (!header.parent_session.empty()) json["parentSession"] = header.parent_session.native();
  return json;
}

std::optional<SessionHeader> header_from_json(const Json& entry) {
  if (string_field(entry, "type") != "session" || string_field(entry, "id").empty()) return std::nullopt;
  return SessionHeader{.id = string_field(entry, "id"),
                       .timestamp = string_field(entry, "timestamp"),
                       .cwd = string_field(entry, "cwd"),
                       .parent_session = string_field(entry, "parentSession")};
}

SessionHeader recover_header(const Path& file, std::string_view first_line) {
  const std::string stem = file.stem();
  const std::size_t mark = stem.find("Z_");
  return {.id = mark == std::string::npos ? stem : stem.substr(mark + 2),
          .timestamp = salvage_string(first_line, "timestamp"),
          .cwd = salvage_string(first_line, "cwd")};
}

Path file_name_for(const SessionHeader& header) {
  std::string time = header.timestamp;
  std::ranges::replace_if(time, [](char c) { return c == ':' || c == '.'; }, '-');
  return replace_all(fmt::format("{}_{}.jsonl", time, header.id), "/", "-");
}

MessagePtr message_of(const Json& entry) {
  if (string_field(entry, "type") == "message") return message_from_json(field(entry, "message"));
  auto body = summary_or_custom_body(entry);
  if (!body) return nullptr;
  return std::make_shared<const Message>(
      Message{std::move(*body), parse_iso_time(string_field(entry, "timestamp")).value_or(0)});
}

MessagePtr edited(const MessagePtr& message, const Json& edit) {
  const Json& replacement = field(edit, "replacement");
  if (!message || replacement.is_null()) return nullptr;
  Message copy = *message;
  Content content = content_from_json(field(replacement, "content"));
  std::visit(Overloaded{[&](ToolResultMessage& answer) { answer.result.content = std::move(content); },
                        [&](auto& role) {
                          if constexpr (requires { role.content; }) role.content = std::move(content);
                        }},
             copy.body);
  return std::make_shared<const Message>(std::move(copy));
}

}  // namespace piso
