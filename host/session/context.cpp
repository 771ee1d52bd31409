#include "session/context.hpp"

#include <map>
#include <unordered_map>

#include "base/json.hpp"
#include "session/entry_json.hpp"

namespace piso {
namespace {

/// The last compaction, then the path from the first entry that it keeps.
std::vector<EntryIndex> entries_in_context(const EntryTree& tree, EntryIndex leaf,
                                           const SessionContext::ReadEntry& read) {
  const EntryIndex compaction = tree.nearest(leaf, EntryKind::Compaction);
  if (compaction == kNoEntry) return tree.path_to(leaf);

  const EntryIndex first_kept = tree.find_or_successor(string_field(read(compaction), "firstKeptEntryId"));
  std::vector<EntryIndex> entries = tree.path_to(leaf, std::min(first_kept, compaction));
  if (entries.front() != first_kept) entries = tree.path_to(leaf, compaction);
  std::erase_if(entries, [&](EntryIndex entry) { return tree[entry].kind == EntryKind::Compaction; });
  entries.insert(entries.begin(), compaction);
  return entries;
}

}  // namespace

void SessionContext::rebuild(const EntryTree& tree, EntryIndex leaf, const ReadEntry& read) {
  const std::vector<EntryIndex> entries = entries_in_context(tree, leaf, read);
  std::unordered_map<EntryIndex, EntryIndex> edits;
  for (const EntryIndex entry : entries) {
    if (tree[entry].kind == EntryKind::ContextEdit) edits[tree.find(string_field(read(entry), "targetId"))] = entry;
  }
  std::map<Source, MessagePtr> known;
  for (std::size_t at = 0; at < sources_.size(); ++at) known.emplace(sources_[at], messages_[at]);

  SessionContext fresh;
  for (const EntryIndex entry : entries) {
    const EntryKind kind = tree[entry].kind;
    if (kind != EntryKind::OtherMessage && kind != EntryKind::Reply && kind != EntryKind::Compaction) continue;
    const Source source{entry, edits.contains(entry) ? edits[entry] : kNoEntry};
    MessagePtr message = known[source];
    if (!message) {
      message = message_of(read(entry));
      if (source.edit != kNoEntry) message = edited(message, read(source.edit));
    }
    if (!message) continue;
    fresh.messages_.push_back(std::move(message));
    fresh.sources_.push_back(source);
  }
  *this = std::move(fresh);
}

void SessionContext::extend(EntryIndex entry, MessagePtr message) {
  messages_.push_back(std::move(message));
  sources_.push_back({.entry = entry});
}

}  // namespace piso
