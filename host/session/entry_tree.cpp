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
  if (type == "message") return outline.subtype == "assistant" ? EntryKind::Reply : EntryKind::Said;
  if (type == "custom_message" || type == "branch_summary") return EntryKind::Said;
  if (type == "compaction") return EntryKind::Compaction;
  if (type == "context_edit") return EntryKind::ContextEdit;
  if (type == "model_change") return EntryKind::ModelChange;
  if (type == "thinking_level_change") return EntryKind::ThinkingLevelChange;
  return type == "custom" ? EntryKind::Custom : EntryKind::Other;
}

}  // namespace

EntryIndex EntryTree::add(const Outline& outline, EntryIndex parent) {
  const EntryIndex index = size();
  const Node& node = nodes_.emplace_back(Node{std::string(outline.id), parent, kind_of(outline)});
  if (const auto [place, is_new] = by_id_.emplace(node.id, index); !is_new) {
    const EntryIndex earlier = place->second;
    by_id_.erase(place);
    by_id_.emplace(node.id, index);
    std::string& other_id = nodes_[earlier].id;
    while (!by_id_.emplace(other_id += '~' + std::to_string(earlier), earlier).second) {
    }
  }
  take_notes(outline);
  return index;
}

void EntryTree::take_notes(const Outline& outline) {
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
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? kNoEntry : found->second;
}

EntryIndex EntryTree::find_or_heir(const std::string& id) const {
  const EntryIndex index = find(id);
  return index == kNoEntry && heirs_.contains(id) ? heirs_.at(id) : index;
}

std::string EntryTree::unused_id() const {
  for (;;) {
    if (std::string id = random_hex(8); !by_id_.contains(id)) return id;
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
