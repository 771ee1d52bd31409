// What the lines of a session file mean.
#pragma once

#include <optional>
#include <string_view>

#include "session/session.hpp"

namespace piso {

inline constexpr int kSessionVersion = 3;

/// Returns null if the line is damaged.
Json parse_entry(std::string_view line);

/// Returns no value unless `entry` is a header.
std::optional<SessionHeader> header_from_json(const Json& entry);
/// Stands in for a damaged header, from the file's name and what is left of its first line. The folder may stay empty.
SessionHeader recover_header(const Path& file, std::string_view first_line);
/// `<time>_<id>.jsonl`
Path file_name_for(const SessionHeader& header);

/// Returns the message that an entry adds to the conversation, or null if it adds none.
MessagePtr message_of(const Json& entry);
/// Applies a `context_edit` entry to `message`. Returns null if the edit removes it.
MessagePtr edited(const MessagePtr& message, const Json& edit);

}  // namespace piso
