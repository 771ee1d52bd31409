#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "agent/conversations.hpp"

namespace sleeptime {

/// What a run may read.
struct Reach {
  std::string provider{};  ///< Empty stands for all.
  bool includes_refused = false;

  bool covers(const std::string& other) const { return provider.empty() || other == provider; }
};

/// Walks through the unread messages of one conversation that are within reach, and keeps its progress meanwhile. Only
/// a little of the file is in memory at a time.
///
/// It gives each message a provider: a prompt has that of the next reply, and a tool's result that of the call. A
/// prompt that has no reply yet has none, so no run that keeps to a provider reads it.
class Cursor {
 public:
  Cursor(ReadSession read, Conversation conversation, const Progress& progress, Reach reach);

  bool at_end() const { return ready_.empty(); }
  const Utterance& front() const { return ready_.front(); }
  /// Where the unread part of the front message's text begins.
  std::size_t offset() const;

  /// Marks the front message as read up to `offset`. If that is its end, the cursor moves to the next message.
  void read_to(std::size_t offset);
  /// Moves past the front message and leaves it unread.
  void put_aside(bool is_refused);

  const Conversation& conversation() const { return conversation_; }
  const Progress& progress() const { return progress_; }
  /// Whether the file ends in the middle of a line. This is known only once at_end() is true.
  bool has_torn_line() const { return has_torn_line_; }

 private:
  /// Finds the earliest position from which a message within reach may be unread.
  void seek();
  void read_slice();
  void give_provider(Utterance said);
  /// Moves to the first message that is unread and within reach.
  void advance();
  /// Gives the providers of `passed_` watermarks of their own, before the main one moves past those messages.
  void record_passed();

  ReadSession read_;
  Conversation conversation_;
  Progress progress_;
  Reach reach_;

  std::uint64_t next_ = 0;
  std::uint64_t slice_bytes_ = 8 << 10;
  bool is_file_read_ = false;
  bool has_torn_line_ = false;
  std::string last_provider_;
  std::vector<Utterance> unanswered_;
  std::deque<Utterance> ready_;
  std::vector<Bookmark> passed_;  ///< Unread but out of reach, since the last message that was read.
};

}  // namespace sleeptime
