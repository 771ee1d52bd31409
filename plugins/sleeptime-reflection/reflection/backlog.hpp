#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "agent/conversations.hpp"
#include "reflection/payload_message.hpp"

namespace sleeptime {

struct Progress {
  std::string session_id;
  Watermark watermark;
};

/// How far each conversation has been reflected, by its key.
using Watermarks = std::map<std::string, Progress>;

struct Payload {
  std::vector<PayloadMessage> messages;
  Watermarks watermarks;                      ///< Once it has been reflected.
  std::map<std::string, std::int64_t> steps;  ///< The assistant messages that it completes, by provider.
};

/// The unreflected messages of some conversations, oldest first. Only a little of each is in memory at a time.
class Backlog {
 public:
  /// What a message will cost the reflector, in tokens. It is 0 for one that the reflector will not be shown.
  using Estimate = std::function<std::int64_t(const PayloadMessage&)>;

  /// With a provider, each conversation is read only as far as it was held with that one.
  /// The conversations in `first` are read before the others, and share no payload with them.
  Backlog(ReadSession read, std::string provider, std::set<std::string> first = {})
      : read_(std::move(read)), provider_(std::move(provider)), first_(std::move(first)) {}

  /// Returns whether its file has nothing after the watermark.
  bool add(Conversation conversation, Watermark watermark);
  bool empty() const { return cursors_.empty(); }
  bool has(const std::string& key) const;

  /// As much as fits, and at least a part of one message.
  Payload take(std::int64_t max_tokens, const Estimate& estimate);

 private:
  struct Cursor {
    Conversation conversation;
    Watermark watermark;
    std::deque<Utterance> ready;
    std::vector<Utterance> unanswered;  ///< Prompts whose provider only the reply will tell.
    std::uint64_t next = 0;
    bool at_end = false;
    bool is_blocked = false;  ///< By a message of another provider's.
  };

  void seek(Cursor& cursor) const;
  void fill(Cursor& cursor) const;
  void admit(Cursor& cursor, Utterance said) const;
  void enqueue(Cursor cursor);

  ReadSession read_;
  std::string provider_;
  std::set<std::string> first_;
  /// By whether they come later, and then by the time of their next message.
  std::multimap<std::pair<bool, std::int64_t>, Cursor> cursors_;
};

}  // namespace sleeptime
