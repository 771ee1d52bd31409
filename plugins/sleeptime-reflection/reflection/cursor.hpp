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
  bool has_refused = false;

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
  /// Where the unread part of its text begins.
  std::size_t offset() const;

  /// Moves on, if that is the end of its text.
  void read_to(std::size_t offset);
  void put_aside(bool is_refused);

  const Conversation& conversation() const { return conversation_; }
  const Progress& progress() const { return progress_; }
  /// Whether the file ends in the middle of a line. It is known at the end.
  bool has_torn_line() const { return has_torn_line_; }

 private:
  void seek();
  void read_slice();
  void give_provider(Utterance said);
  /// To the first message that is unread and within reach.
  void advance();
  /// The watermark is about to move past them.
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
