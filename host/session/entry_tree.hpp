#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "session/skimmer.hpp"

namespace piso {

/// An entry's place in the file's order.
using EntryIndex = std::uint32_t;
inline constexpr EntryIndex kNoEntry = std::numeric_limits<EntryIndex>::max();

enum class EntryKind : std::uint8_t {
  Reply,         ///< An assistant's message.
  OtherMessage,  ///< Anything else that may add a message to the conversation.
  Compaction,
  ContextEdit,
  ModelChange,
  ThinkingLevelChange,
  Custom,
  Other,
};

/// The shape of a session without its content: about 60 bytes an entry. A parent always comes before its children,
/// so there can be no cycle, whatever the file says.
class EntryTree {
 public:
  struct Node {
    std::string id;
    EntryIndex parent = kNoEntry;
    EntryKind kind = EntryKind::Other;
  };

  /// If an earlier entry has the same id, that one gets a new id, so the id always finds the latest.
  EntryIndex add(const Outline& outline, EntryIndex parent);
  /// Notes that `successor` is the child of an entry that is lost.
  void add_successor(std::string_view lost_id, EntryIndex successor) { successors_.emplace(lost_id, successor); }

  EntryIndex size() const { return static_cast<EntryIndex>(nodes_.size()); }
  EntryIndex last() const { return nodes_.empty() ? kNoEntry : size() - 1; }
  const Node& operator[](EntryIndex index) const { return nodes_[index]; }
  std::string id_of(EntryIndex index) const { return index == kNoEntry ? std::string() : nodes_[index].id; }
  EntryIndex find(std::string_view id) const;
  EntryIndex find_or_successor(const std::string& id) const;
  std::string unused_id() const;

  /// Returns the path down to `leaf`, from the root or from the oldest ancestor whose index is at least `first`.
  std::vector<EntryIndex> path_to(EntryIndex leaf, EntryIndex first = 0) const;
  /// Returns `from` or its nearest ancestor that is of one of the kinds, or kNoEntry.
  EntryIndex nearest(EntryIndex from, EntryKind kind, std::optional<EntryKind> or_kind = {}) const;

  const std::string& custom_type_of(EntryIndex index) const { return custom_types_.at(index); }
  const std::string& name() const { return name_; }
  const std::unordered_map<std::string, std::string>& labels() const { return labels_; }

 private:
  /// A place in an open-addressed table. A node-based map took a sixth of the time to open a large session.
  struct Slot {
    std::uint32_t hash = 0;
    EntryIndex entry = kNoEntry;
  };

  /// Returns the slot of the entry with that id, or else the free slot where it would go.
  std::size_t slot_of(std::string_view id, std::uint32_t hash) const;
  void grow_index();
  /// Returns the entry that had the same id until now, if any.
  EntryIndex index_id(EntryIndex entry);
  void record_metadata(const Outline& outline);

  std::deque<Node> nodes_;
  std::vector<Slot> by_id_ = std::vector<Slot>(64);
  std::unordered_map<std::string, EntryIndex> successors_;
  std::unordered_map<EntryIndex, std::string> custom_types_;
  std::unordered_map<std::string, std::string> labels_;
  std::string name_;
};

}  // namespace piso
