#include "session/entry_tree.hpp"

#include <algorithm>

#include "base/ids.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "session/entry_json.hpp"

namespace piso {
namespace {

EntryKind kind_of(const Outline& outline) {
  const std::string_view type = outline.type;
  if (type == "message") return outline.subtype == "assistant" ? EntryKind::Reply : EntryKind::OtherMessage;
  if (type == "custom_message" || type == "branch_summary") return EntryKind::OtherMessage;
  if (type == "compaction") return EntryKind::Compaction;
  if (type == "context_edit") return EntryKind::ContextEdit;
  if (type == "model_change") return EntryKind::ModelChange;
  if (type == "thinking_level_change") return EntryKind::ThinkingLevelChange;
  return type == "custom" ? EntryKind::Custom : EntryKind::Other;
}

std::uint32_t hash_of_id(std::string_view id) { return static_cast<std::uint32_t>(std::hash<std::string_view>()(id)); }

}  // namespace

EntryIndex EntryTree::add(const Outline& outline, EntryIndex parent) {
  const EntryIndex index = size();
  nodes_.push_back({std::string(outline.id), parent, kind_of(outline)});
  if (2 * nodes_.size() > by_id_.size()) grow_index();
  if (const EntryIndex earlier = index_id(index); earlier != kNoEntry) {
    std::string other_id = nodes_[earlier].id;
    while (find(other_id) != kNoEntry) other_id += '~' + std::to_string(earlier);
    nodes_[earlier].id = std::move(other_id);
    index_id(earlier);
  }
  record_metadata(outline);
  return index;
}

std::size_t EntryTree::slot_of(std::string_view id, std::uint32_t hash) const {
  const std::size_t mask = by_id_.size() - 1;
  for (std::size_t place = hash & mask;; place = (place + 1) & mask) {
    const Slot& slot = by_id_[place];
    if (slot.entry == kNoEntry || (slot.hash == hash && nodes_[slot.entry].id == id)) return place;
  }
}

void EntryTree::grow_index() {
  for (const Slot& slot : std::exchange(by_id_, std::vector<Slot>(2 * by_id_.size()))) {
    if (slot.entry != kNoEntry) by_id_[slot_of(nodes_[slot.entry].id, slot.hash)] = slot;
  }
}

EntryIndex EntryTree::index_id(EntryIndex entry) {
  const std::uint32_t hash = hash_of_id(nodes_[entry].id);
  return std::exchange(by_id_[slot_of(nodes_[entry].id, hash)], {hash, entry}).entry;
}

void EntryTree::record_metadata(const Outline& outline) {
  if (outline.type == "custom") {
    custom_types_.emplace(last(), outline.subtype);
  } else if (outline.type == "session_info") {
    name_ = trim(string_field(parse_entry(outline.json), "name"));
  } else if (outline.type == "label") {
    const Json entry = parse_entry(outline.json);
    labels_[string_field(entry, "targetId")] = string_field(entry, "label");
  }
}

EntryIndex EntryTree::find(std::string_view id) const {
  if (!nodes_.empty() && nodes_.back().id == id) return last();
  return by_id_[slot_of(id, hash_of_id(id))].entry;
}

EntryIndex EntryTree::find_or_successor(const std::string& id) const {
  const EntryIndex index = find(id);
  return index == kNoEntry && successors_.contains(id) ? successors_.at(id) : index;
}

std::string EntryTree::unused_id() const {
  for (;;) {
    if (std::string id = random_hex(8); find(id) == kNoEntry) return id;
  }
}

std::vector<EntryIndex> EntryTree::path_to(EntryIndex leaf, EntryIndex first) const {
  std::vector<EntryIndex> path;
  for (EntryIndex at = leaf; at != kNoEntry && at >= first; at = nodes_[at].parent) path.push_back(at);
  std::ranges::reverse(path);
  return path;
}

EntryIndex EntryTree::nearest(EntryIndex from, EntryKind kind, std::optional<EntryKind> or_kind) const {
  while (from != kNoEntry && nodes_[from].kind != kind && nodes_[from].kind != or_kind) from = nodes_[from].parent;
  return from;
}

}  // namespace piso
