#pragma once

#include <functional>
#include <vector>

#include "core/message.hpp"
#include "session/entry_tree.hpp"

namespace piso {

/// The conversation at a leaf. Only its messages are in memory; those that a compaction replaced stay on disk.
class SessionContext {
 public:
  /// Gives an entry's JSON, or null if it is damaged.
  using ReadEntry = std::function<Json(EntryIndex)>;

  /// A message that was in the context before keeps its address, by which providers know that they have encoded it.
  void rebuild(const EntryTree& tree, EntryIndex leaf, const ReadEntry& read);
  void extend(EntryIndex entry, MessagePtr message);

  const Messages& messages() const { return messages_; }
  EntryIndex entry_of(std::size_t position) const { return sources_[position].entry; }

 private:
  struct Source {
    EntryIndex entry = kNoEntry;
    EntryIndex edit = kNoEntry;

    auto operator<=>(const Source&) const = default;
  };

  Messages messages_;
  std::vector<Source> sources_;
};

}  // namespace piso
