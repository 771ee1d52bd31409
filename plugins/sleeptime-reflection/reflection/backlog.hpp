// Cuts what is unread into payloads, each of which the model can read in one go.
//
// There is a cursor for each conversation, and the next message is always the oldest that any cursor is at. Taking a
// payload moves the cursors in memory only. The payload carries their new progress, which counts once it has been
// committed. So after a failure the backlog is thrown away, and the ledger makes a new one.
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
  Watermarks watermarks;                      ///< The progress that holds once it has been reflected.
  std::map<std::string, std::int64_t> steps;  ///< The assistant messages that it completes, by provider.
  std::size_t exchanges = 0;                  ///< Prompts with their replies, or parts of such.
};

/// Which messages go into a payload, as far as they fit.
struct Portion {
  std::size_t passed_over = 0;  ///< So many messages at the front are put aside, and stay unread.
  std::size_t max_exchanges = std::numeric_limits<std::size_t>::max();
  std::size_t max_messages = std::numeric_limits<std::size_t>::max();
};

/// The unread messages of some conversations, oldest first.
class Backlog {
 public:
  /// What a message will cost the reflector, in tokens. It is 0 for one that the reflector will not be shown.
  using Estimate = std::function<std::int64_t(const PayloadMessage&)>;

  /// All conversations that come first are read before the others. The two groups share no payload, so that each
  /// payload is in the order of time.
  void add(Cursor cursor, bool comes_first = false);
  bool empty() const { return cursors_.empty(); }
  bool has(const std::string& key) const;

  /// The next message, in a backlog that is not empty.
  const Utterance& front() const { return cursors_.begin()->second.front(); }
  /// Returns a name for the next message that is unique among all conversations. It is empty if the backlog is.
  std::string head() const;

  /// Takes as many messages as fit. If even the first does not, it takes a part of that one. The payload has no
  /// messages only if all were passed over or empty.
  Payload take(std::int64_t max_tokens, const Estimate& estimate, const Portion& portion = {});
  /// A payload without messages, which records that the next message was refused.
  Payload refuse_next();

 private:
  Cursor& next_cursor() { return cursors_.begin()->second; }
  bool next_comes_later() const { return cursors_.begin()->first.first; }
  /// Records the progress of the cursor that has just moved, and sorts it in anew.
  void note_move(Payload& payload);
  void put_aside(std::size_t count, bool is_refused, Payload& payload);

  /// By whether they come later, and then by the time of their next message.
  std::multimap<std::pair<bool, std::int64_t>, Cursor> cursors_;
};

}  // namespace sleeptime
