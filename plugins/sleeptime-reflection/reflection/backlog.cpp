#include "reflection/backlog.hpp"

#include <algorithm>

namespace sleeptime {
namespace {

constexpr std::uint64_t kSliceBytes = 8 << 10;

/// Cuts a message's text down until it fits, between words where there are any. At least a character stays.
void cut_to_fit(PayloadMessage& message, std::int64_t max_tokens, const Backlog::Estimate& estimate) {
  const std::string& text = message.said.text;
  message.said.tool_calls.clear();
  for (std::int64_t tokens = 0; (tokens = estimate(message)) > max_tokens;) {
    const std::size_t share = text.size() * static_cast<std::size_t>(max_tokens) / static_cast<std::size_t>(tokens);
    const std::size_t after_blank = text.find_last_of(" \n", share * 19 / 20) + 1;
    const std::size_t end = after_blank > share * 3 / 4 ? after_blank : character_boundary(text, share * 19 / 20);
    if (end == 0 || end >= text.size()) return;
    message.said = message.said.part(0, end);
  }
}

}  // namespace

bool Backlog::add(Conversation conversation, Watermark watermark) {
  Cursor cursor{std::move(conversation), std::move(watermark)};
  seek(cursor);
  fill(cursor);
  const bool is_done = cursor.ready.empty() && cursor.unanswered.empty() && !cursor.is_blocked;
  enqueue(std::move(cursor));
  return is_done;
}

void Backlog::seek(Cursor& cursor) const {
  const Watermark& mark = cursor.watermark;
  const Path& file = cursor.conversation.file;
  cursor.next = cursor.conversation.start;
  if (mark.serial == 0) return;

  const auto resume_at = [&](const Utterance& said) {
    if (said.id != mark.message_id) return false;
    cursor.next = mark.offset > 0 ? said.position : said.end;
    return true;
  };
  const Utterances expected = read_(file, mark.position, 1);
  if (!expected.items.empty() && resume_at(expected.items.front())) return;
  // The file was rewritten or damaged. Where the message is gone, its old place is the best guess.
  cursor.next = mark.position;
  for_each_utterance(read_, file, 0, [&](const Utterance& said) { return !resume_at(said); });
}

void Backlog::fill(Cursor& cursor) const {
  while (cursor.ready.empty() && !cursor.at_end) {
    Utterances slice = read_(cursor.conversation.file, cursor.next, kSliceBytes);
    for (Utterance& said : slice.items) admit(cursor, std::move(said));
    cursor.next = slice.next;
    cursor.at_end = cursor.at_end || slice.at_end;
  }
}

void Backlog::admit(Cursor& cursor, Utterance said) const {
  if (cursor.at_end) return;
  const bool is_past_end = cursor.conversation.end > 0 && said.end > cursor.conversation.end;
  cursor.is_blocked = !is_past_end && !provider_.empty() && said.role == "assistant" && said.provider != provider_;
  cursor.at_end = is_past_end || cursor.is_blocked;
  if (cursor.at_end) return;
  const bool waits =
      !provider_.empty() && said.role != "assistant" && (said.role == "user" || !cursor.unanswered.empty());
  cursor.unanswered.push_back(std::move(said));
  if (!waits) std::ranges::move(std::exchange(cursor.unanswered, {}), std::back_inserter(cursor.ready));
}

void Backlog::enqueue(Cursor cursor) {
  if (cursor.ready.empty()) return;
  const std::pair rank(!first_.contains(cursor.conversation.key), cursor.ready.front().time_ms);
  cursors_.emplace(rank, std::move(cursor));
}

bool Backlog::has(const std::string& key) const {
  return std::ranges::any_of(cursors_, [&](const auto& entry) { return entry.second.conversation.key == key; });
}

Payload Backlog::take(std::int64_t max_tokens, const Estimate& estimate) {
  Payload payload;
  const bool comes_later = !empty() && cursors_.begin()->first.first;
  for (std::int64_t room = max_tokens; !empty() && cursors_.begin()->first.first == comes_later;) {
    Cursor& cursor = cursors_.begin()->second;
    const Utterance& said = cursor.ready.front();
    const std::size_t offset =
        cursor.watermark.message_id == said.id ? character_boundary(said.text, cursor.watermark.offset) : 0;
    // More than this cannot fit, and a huge message should not be measured whole for each of its parts.
    const std::size_t end = character_boundary(said.text, offset + 16 * static_cast<std::size_t>(max_tokens));
    PayloadMessage message{said.part(offset, end - offset), cursor.conversation.key,
                           cursor.conversation.project_at(said.position)};

    const std::int64_t tokens = estimate(message) + 1;
    if (tokens > room && !payload.messages.empty()) break;
    if (tokens > room) cut_to_fit(message, room, estimate);
    const std::size_t read_to = offset + message.said.text.size();
    const bool is_whole = read_to == said.text.size();
    cursor.watermark = {cursor.watermark.serial + 1, said.position, is_whole ? 0 : read_to, said.id};
    payload.watermarks[cursor.conversation.key] = {cursor.conversation.session_id, cursor.watermark};
    if (is_whole && said.role == "assistant") ++payload.steps[said.provider];
    if (!message.said.text.empty() || !message.said.tool_calls.empty()) {
      room -= tokens;
      payload.messages.push_back(std::move(message));
    }
    if (!is_whole) break;

    cursor.ready.pop_front();
    fill(cursor);
    enqueue(std::move(cursors_.extract(cursors_.begin()).mapped()));
  }
  return payload;
}

}  // namespace sleeptime
