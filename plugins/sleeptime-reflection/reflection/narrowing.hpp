// A provider that keeps failing on a payload may be down, or it may refuse one message in it, and the error does not
// reliably say which. So the payload is narrowed down, with one failure to a run:
//
//   1. After the second failure it is halved each time, until one exchange is left.
//   2. Every other run then passes over that exchange and tries a later one. In an outage that fails too, and nothing
//      is ever set aside.
//   3. Once a later one has got through, the exchange is tried in pieces. A message that fails alone, in a run in which
//      others got through, is refused.
//
// This state only chooses what to try next. Losing it costs some runs, and no message.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/error.hpp"

namespace sleeptime {

class Backlog;
struct Payload;
struct Portion;

class Narrowing {
 public:
  static Narrowing from(const Json& json);
  Json json() const;

  /// How often a payload that began with this message has failed.
  std::int64_t failures_at(const std::string& head) const { return head == head_ ? failures_ : 0; }
  /// `is_model_up` is whether the model has answered a payload in this run.
  Portion next_portion(const Backlog& backlog, bool is_model_up) const;

  // `head` is that of the backlog before the payload was taken, and `next_head` that after it.
  void note_success(const std::string& head, const std::string& next_head, const Payload& payload);
  /// Returns whether the payload's one message is to be set aside.
  bool note_failure(const std::string& head, const Payload& payload, bool is_model_up);
  /// Call this when a payload that passed over the suspects has failed too.
  void note_failure_of_others(const Payload& payload);
  /// There is nothing behind the suspects, so it is their turn again.
  void note_no_others();

 private:
  std::string head_;  ///< The first of the suspects, which are the messages that failed together last.
  std::int64_t failures_ = 0;
  std::size_t messages_ = 0;
  std::size_t exchanges_ = 0;
  std::size_t passed_over_ = 0;  ///< The suspects, and the later ones that have failed too.
  bool is_turn_of_others_ = false;
  bool splits_exchange_ = false;
};

}  // namespace sleeptime
