// Session files are not ours alone: pi converts them, people edit them, and disks damage them. So no stored position
// is used before it has been checked against the file.
#pragma once

#include <span>

#include "agent/conversations.hpp"

namespace sleeptime {

/// Returns the first candidate whose watermark is a message of the file, or null if there is none.
const Progress* first_that_fits(const ReadSession& read, const Path& file, std::span<const Progress> candidates);

/// Makes the bookmarks of `progress` true for the file as it is now. A message that has moved is found by its id. Where
/// one is gone, what lies beyond its old position or is newer than it counts as later. If nothing has been read yet,
/// the watermark is put at the start of the conversation.
Progress locate_bookmarks(const ReadSession& read, const Conversation& conversation, Progress progress);

}  // namespace sleeptime
