#include "reflection/locate.hpp"

#include <algorithm>
#include <utility>

namespace sleeptime {
namespace {

std::optional<Utterance> message_at(const ReadSession& read, const Path& file, const Bookmark& bookmark) {
  Utterances found = read(file, bookmark.position, 1);
  if (found.items.empty() || found.items.front().id != bookmark.message_id) return std::nullopt;
  return std::move(found.items.front());
}

/// The messages of a file, without their text.
std::vector<Bookmark> all_bookmarks(const ReadSession& read, const Path& file) {
  std::vector<Bookmark> bookmarks;
  for_each_utterance(read, file, 0, [&](const Utterance& said) {
    bookmarks.push_back(Bookmark::of(said, Bookmark::kWhole));
    return true;
  });
  return bookmarks;
}

/// False if the message is gone.
bool follow(Bookmark& bookmark, const std::vector<Bookmark>& all) {
  const auto found = std::ranges::find(all, bookmark.message_id, &Bookmark::message_id);
  if (found == all.end()) return false;
  bookmark.position = found->position;
  bookmark.end = found->end;
  return true;
}

/// The last message that came before one that is gone.
Bookmark bookmark_before(const Bookmark& lost, const std::vector<Bookmark>& all) {
  const auto later = std::ranges::find_if(all, [&](const Bookmark& bookmark) {
    return bookmark.end > lost.position || (lost.time_ms > 0 && bookmark.time_ms > lost.time_ms);
  });
  return later == all.begin() ? Bookmark() : *std::prev(later);
}

Bookmark start_of(const ReadSession& read, const Conversation& conversation) {
  const std::uint64_t start = conversation.start.value_or(0);
  Bookmark bookmark{.position = start, .end = start, .time_ms = conversation.start_ms, .bytes_read = Bookmark::kWhole};
  if (start == 0) return bookmark;
  const bool starts_a_line = std::ranges::count(read(conversation.file, start, 1).damaged, start) == 0;
  if (starts_a_line && start <= size_or_zero(conversation.file)) return bookmark;
  return bookmark_before(bookmark, all_bookmarks(read, conversation.file));
}

}  // namespace

const Progress* first_that_fits(const ReadSession& read, const Path& file, std::span<const Progress> candidates) {
  if (candidates.empty()) return nullptr;
  if (message_at(read, file, candidates.front().watermark)) return &candidates.front();
  const std::vector<Bookmark> all = all_bookmarks(read, file);
  const auto found = std::ranges::find_if(candidates, [&](const Progress& progress) {
    return std::ranges::find(all, progress.watermark.message_id, &Bookmark::message_id) != all.end();
  });
  return found == candidates.end() ? nullptr : &*found;
}

Progress locate_bookmarks(const ReadSession& read, const Conversation& conversation, Progress progress) {
  if (progress.watermark.message_id.empty()) {
    progress.watermark = start_of(read, conversation);
    return progress;
  }

  std::optional<std::vector<Bookmark>> all;
  const auto find = [&](Bookmark& bookmark) {
    if (const std::optional<Utterance> said = message_at(read, conversation.file, bookmark)) {
      bookmark.end = said->end;
      return true;
    }
    if (!all) all = all_bookmarks(read, conversation.file);
    return follow(bookmark, *all);
  };
  if (!find(progress.watermark)) progress.watermark = bookmark_before(progress.watermark, *all);
  for (auto& [provider, bookmark] : progress.provider_watermarks) {
    if (!find(bookmark)) bookmark = bookmark_before(bookmark, *all);
  }
  std::erase_if(progress.provider_watermarks,
                [&](const auto& entry) { return entry.second.end > progress.watermark.end; });

  for (Progress::Aside& entry : std::exchange(progress.aside, {})) {
    if (find(entry.bookmark)) progress.aside.push_back(std::move(entry));
  }
  return progress;
}

}  // namespace sleeptime
