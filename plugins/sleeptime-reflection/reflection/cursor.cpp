// A message passes through two queues. It is read from the file into `unanswered_`, where it stays until a reply tells
// its provider, and then moves to `ready_`. advance() drops messages from the front of that until one is unread and
// within reach. The unread ones that it drops are kept in `passed_`, and are recorded only when the watermark moves
// past them.
#include "reflection/cursor.hpp"

#include <algorithm>
#include <utility>

#include "reflection/locate.hpp"

namespace sleeptime {

Cursor::Cursor(ReadSession read, Conversation conversation, const Progress& progress, Reach reach)
    : read_(std::move(read)),
      conversation_(std::move(conversation)),
      progress_(locate_bookmarks(read_, conversation_, progress)),
      reach_(std::move(reach)) {
  seek();
  advance();
}

void Cursor::seek() {
  const Bookmark* first = &progress_.watermark;
  for (const auto& [provider, bookmark] : progress_.provider_watermarks) {
    if (reach_.covers(provider) && bookmark.end < first->end) first = &bookmark;
  }
  for (const auto& [bookmark, is_refused] : progress_.aside) {
    if ((!is_refused || reach_.includes_refused) && bookmark.end < first->end) first = &bookmark;
  }
  next_ = first->position;
  last_provider_ = first->provider;
  if (!last_provider_.empty() || first->message_id.empty()) return;
  // Only the call tells whose a tool's result is.
  const Utterances here = read_(conversation_.file, next_, 1);
  if (!here.items.empty() && here.items.front().role == "tool") next_ = 0;
}

void Cursor::read_slice() {
  constexpr std::uint64_t kMaxSliceBytes = 256 << 10;
  Utterances slice = read_(conversation_.file, next_, slice_bytes_);
  slice_bytes_ = std::min(2 * slice_bytes_, kMaxSliceBytes);
  next_ = slice.next;
  is_file_read_ = slice.at_end;

  const auto is_past_end = [&](std::uint64_t position) {
    return conversation_.end > 0 && position > conversation_.end;
  };
  for (const std::uint64_t position : slice.damaged) {
    if (is_past_end(position + 1) || position < conversation_.start.value_or(0)) continue;
    has_torn_line_ = position >= slice.next;  // It may yet be finished.
    if (!has_torn_line_) progress_.note_damage(position);
  }
  for (Utterance& said : slice.items) {
    if (!is_past_end(said.end)) give_provider(std::move(said));
  }
  is_file_read_ = is_file_read_ || is_past_end(next_);
  if (is_file_read_) std::ranges::move(std::exchange(unanswered_, {}), std::back_inserter(ready_));
}

void Cursor::give_provider(Utterance said) {
  if (said.role == "assistant") last_provider_ = said.provider;
  if (said.role == "user" || (said.role == "tool" && !unanswered_.empty())) {
    said.provider.clear();
    unanswered_.push_back(std::move(said));
    return;
  }
  unanswered_.push_back(std::move(said));
  for (Utterance& answered : std::exchange(unanswered_, {})) {
    answered.provider = last_provider_;
    ready_.push_back(std::move(answered));
  }
}

void Cursor::advance() {
  for (;; ready_.pop_front()) {
    while (ready_.empty() && !is_file_read_) read_slice();
    if (at_end() || front().end > progress_.watermark.end) {
      // These have caught up.
      std::erase_if(progress_.provider_watermarks, [&](const auto& entry) { return reach_.covers(entry.first); });
    }
    if (at_end()) return;
    const std::optional<std::size_t> offset = progress_.unread_from(front());
    if (!offset || (progress_.is_refused(front()) && !reach_.includes_refused)) continue;
    if (reach_.covers(front().provider)) return;
    if (front().end >= progress_.watermark.end) passed_.push_back(Bookmark::of(front(), *offset));
  }
}

std::size_t Cursor::offset() const {
  return character_boundary(front().text, progress_.unread_from(front()).value_or(0));
}

void Cursor::record_passed() {
  for (const Bookmark& bookmark : std::exchange(passed_, {})) progress_.leave_behind(bookmark);
}

void Cursor::read_to(std::size_t offset) {
  const bool is_whole = offset >= front().text.size();
  record_passed();
  progress_.note_read(Bookmark::of(front(), is_whole ? Bookmark::kWhole : offset));
  if (!is_whole) return;
  ready_.pop_front();
  advance();
}

void Cursor::put_aside(bool is_refused) {
  record_passed();
  progress_.put_aside(Bookmark::of(front(), offset()), is_refused);
  ready_.pop_front();
  advance();
}

}  // namespace sleeptime
