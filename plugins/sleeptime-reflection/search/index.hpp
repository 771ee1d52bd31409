// What the user and the agent said, in SQLite. It is only a cache of the session files, and follows them: each update
// compares every file's size and time with those that it had, reads on in a file that has grown, and reads anew one
// that was changed otherwise.
//
// A message is stored once, however many forks have it, and goes when the last of them does. Its id begins with its
// time, so the full-text index gives the newest first without sorting. That index only knows which trigrams a message
// has, not where, which keeps it small. It therefore gives candidates, and the caller checks them.
// It is given folded text, since SQLite's own folding lacks some letters.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "agent/conversations.hpp"
#include "search/case_folder.hpp"
#include "support/sqlite.hpp"

namespace sleeptime {

struct IndexedMessage {
  std::string conversation;  ///< One of those that have it.
  std::int64_t time_ms = 0;
  std::string role;
  std::string text;
};

/// Its methods throw a DamagedDatabase if the file must be made anew.
class SearchIndex {
 public:
  SearchIndex(const Host& host, const Agent& agent, Database database);

  /// Returns why some sessions cannot be read.
  Strings update();
  /// The messages that may have all the words, newest first, until `visit` returns false.
  void for_each_candidate(const Strings& words, const std::string& except_conversation,
                          const std::function<bool(const IndexedMessage&)>& visit);

 private:
  void create_tables();
  /// Those whose file is not as it was when it was indexed, or that are new or gone.
  Strings changed_conversations();
  void index(const std::string& key, const Path& file);
  void insert(const std::string& key, const Utterance& said);
  void remove(const std::string& key);
  /// Runs `statement` with the id and the folded text of each message among `rows`.
  void for_each_text(const std::string& rows, const std::string& statement);
  /// Brings the full-text index in step with the messages, all at once, which is several times quicker.
  void finish_update();
  Strings trigrams_starting_with(const std::string& start);

  ReadSession read_;
  Conversations conversations_;
  CaseFolder case_folder_;
  Database database_;
  bool has_removed_ = false;
};

}  // namespace sleeptime
