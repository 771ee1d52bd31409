#pragma once

#include <functional>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "reflection/cursor.hpp"
#include "reflection/payload_message.hpp"

namespace sleeptime {

struct Payload {
  std::vector<PayloadMessage> messages;
  Watermarks watermarks;                      ///< Once it has been reflected.
  std::map<std::string, std::int64_t> steps;  ///< The assistant messages that it completes, by provider.
  std::size_t exchanges = 0;                  ///< Prompts with their replies, or parts of such.
};

/// Which messages go into a payload, as far as they fit.
struct Portion {
  std::size_t passed_over = 0;  ///< The first so many make way, and go on waiting.
  std::size_t max_exchanges = std::numeric_limits<std::size_t>::max();
  std::size_t max_messages = std::numeric_limits<std::size_t>::max();
};

/// The unread messages of some conversations, oldest first.
class Backlog {
 public:
  /// What a message will cost the reflector, in tokens. It is 0 for one that the reflector will not be shown.
  using Estimate = std::function<std::int64_t(const PayloadMessage&)>;

  /// Conversations that come first share no payload with the others, so that a payload is in the order of time.
  void add(Cursor cursor, bool comes_first = false);
  bool empty() const { return cursors_.empty(); }
  bool has(const std::string& key) const;

  /// The next message, in a backlog that is not empty.
  const Utterance& front() const { return cursors_.begin()->second.front(); }
  /// Names it among the messages of all conversations. It is empty if the backlog is.
  std::string head() const;

  /// As much as fits, and at least a part of one message unless all are passed over.
  Payload take(std::int64_t max_tokens, const Estimate& estimate, const Portion& portion = {});
  /// A payload without messages, which records that the next message was refused.
  Payload refuse_next();

 private:
  Cursor& next_cursor() { return cursors_.begin()->second; }
  bool next_comes_later() const { return cursors_.begin()->first.first; }
  /// After the next cursor has moved.
  void note_move(Payload& payload);
  void put_aside(std::size_t count, bool is_refused, Payload& payload);

  /// By whether they come later, and then by the time of their next message.
  std::multimap<std::pair<bool, std::int64_t>, Cursor> cursors_;
};

}  // namespace sleeptime
