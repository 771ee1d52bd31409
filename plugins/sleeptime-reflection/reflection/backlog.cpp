#include "reflection/backlog.hpp"

#include <algorithm>

namespace sleeptime {
namespace {

bool is_empty_message(const Utterance& said) { return said.text.empty() && said.tool_calls.empty(); }

/// Cuts a message's text down until it fits, between words where there are any. At least a character stays.
void cut_to_fit(PayloadMessage& message, std::int64_t max_tokens, const Backlog::Estimate& estimate) {
  const std::string& text = message.said.text;
  message.said.tool_calls.clear();
  for (std::int64_t tokens = estimate(message); tokens > max_tokens; tokens = estimate(message)) {
    const std::size_t share = text.size() * static_cast<std::size_t>(max_tokens) / static_cast<std::size_t>(tokens);
    const std::size_t after_blank = text.find_last_of(" \n", share * 19 / 20) + 1;
    const std::size_t end = after_blank > share * 3 / 4 ? after_blank : character_boundary(text, share * 19 / 20);
    if (end == 0 || end >= text.size()) return;
    message.said = message.said.part(0, end);
  }
}

}  // namespace

void Backlog::add(Cursor cursor, bool comes_first) {
  if (cursor.at_end()) return;
  const std::pair rank(!comes_first, cursor.front().time_ms);
  cursors_.emplace(rank, std::move(cursor));
}

bool Backlog::has(const std::string& key) const {
  return std::ranges::any_of(cursors_, [&](const auto& entry) { return entry.second.conversation().key == key; });
}

std::string Backlog::head() const {
  return empty() ? "" : cursors_.begin()->second.conversation().key + ' ' + front().id;
}

void Backlog::note_move(Payload& payload) {
  auto node = cursors_.extract(cursors_.begin());
  payload.watermarks[node.mapped().conversation().key] = node.mapped().progress();
  add(std::move(node.mapped()), !node.key().first);
}

void Backlog::put_aside(std::size_t count, bool is_refused, Payload& payload) {
  while (count > 0 && !empty()) {
    if (is_empty_message(front())) {
      next_cursor().read_to(0);
    } else {
      next_cursor().put_aside(is_refused);
      --count;
    }
    note_move(payload);
  }
}

Payload Backlog::refuse_next() {
  Payload payload;
  put_aside(1, true, payload);
  return payload;
}

Payload Backlog::take(std::int64_t max_tokens, const Estimate& estimate, const Portion& portion) {
  Payload payload;
  put_aside(portion.passed_over, false, payload);
  const bool comes_later = !empty() && next_comes_later();
  for (std::int64_t room = max_tokens; !empty() && next_comes_later() == comes_later;) {
    Cursor& cursor = next_cursor();
    const Utterance& said = cursor.front();
    const std::string& key = cursor.conversation().key;
    const bool begins_exchange = !is_empty_message(said) && (payload.messages.empty() || said.role == "user" ||
                                                             payload.messages.back().conversation != key);
    if (!is_empty_message(said) && payload.messages.size() == portion.max_messages) break;
    if (begins_exchange && payload.exchanges == portion.max_exchanges) break;

    const std::size_t offset = cursor.offset();
    // More than this cannot fit, and a huge message should not be measured whole for each of its parts.
    const std::size_t end = character_boundary(said.text, offset + 16 * static_cast<std::size_t>(max_tokens));
    PayloadMessage message{said.part(offset, end - offset), key, cursor.conversation().project_at(said.position)};
    const std::int64_t tokens = estimate(message) + 1;
    if (tokens > room && !payload.messages.empty()) break;
    if (tokens > room) cut_to_fit(message, room, estimate);

    const std::size_t read_to = offset + message.said.text.size();
    const bool is_whole = read_to == said.text.size();
    if (is_whole && said.role == "assistant") ++payload.steps[said.provider];
    if (!is_empty_message(message.said)) {
      room -= tokens;
      if (begins_exchange) ++payload.exchanges;
      payload.messages.push_back(std::move(message));
    }
    cursor.read_to(read_to);
    note_move(payload);
    if (!is_whole) break;
  }
  return payload;
}

}  // namespace sleeptime
