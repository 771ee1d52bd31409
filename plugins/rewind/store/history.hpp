// history.json: which records a store has, and the rewinds that can be taken back.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "store/objects.hpp"

namespace rewinding {

/// A state to go to: of the files, of a conversation, or of both.
struct Point {
  std::optional<ObjectId> files{};
  std::string session_id{};
  std::string entry_id{};  ///< Empty if the conversation is to stay.
};

struct History {
  std::map<ObjectId, std::int64_t> records;  ///< With the time at which each was last taken, in milliseconds.
  std::uint64_t estimated_bytes = 0;         ///< Measured by the last pruning, plus what has been read since.
  std::vector<Point> before_rewinds;         ///< The last is where `/rewind undo` goes.
  std::vector<Point> before_undos;           ///< The last is where `/rewind redo` goes.
  std::optional<Point> unfinished;           ///< Where a rewind, an undo or a redo that was cut off was going.
  bool is_undo_unfinished = false;
};

/// Throws if the file is there and damaged.
History read_history(const Path& file);
void write_history(const Path& file, const Path& project, const History& history);

}  // namespace rewinding
