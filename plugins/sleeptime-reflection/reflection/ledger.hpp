// Accounts for all that was said to an agent. Each conversation has an account, and each account either names why its
// file cannot be read or counts the messages that are not reflected. A run takes its backlog from here and `memory
// status` its report, so the two cannot disagree.
//
// The session files are the truth, since pi adds to them and tells nobody. Counting a file's messages means reading
// them, so the counts are cached in tallies.json for as long as the file and the progress stay as they are.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "reflection/backlog.hpp"
#include "reflection/trailers.hpp"

namespace sleeptime {

/// What is not reflected of a conversation, or of several.
struct Tally {
  std::map<std::string, std::int64_t> waiting;  ///< Messages, by provider. Prompts without a reply have none.
  std::int64_t refused = 0;
  std::int64_t damaged_lines = 0;

  std::int64_t waiting_within(const Reach& reach) const;
};

struct Account {
  Conversation conversation;
  Progress progress{};
  Tally tally{};
  bool is_deleted = false;
  std::string problem{};  ///< Why it cannot be read.
};

class Ledger {
 public:
  /// Opens the accounts of the conversations with these keys. It needs no lock, and works where the user may only read.
  Ledger(const Host& host, const Agent& agent, const Strings& keys);

  const std::map<std::string, Account>& accounts() const { return accounts_; }
  /// The sum of all accounts, as they were when the ledger was made.
  Tally total() const;
  /// For the user: what is not going to be read, and why. Each is a clause in lower case.
  Strings skipped() const;

  /// Returns what is unread and within reach now. The conversations whose keys are in `first` come first.
  Backlog backlog(const Reach& reach, const std::set<std::string>& first) const;
  /// Saves the payload's progress. Call it only after the commit with its trailers has been made.
  void record(const Payload& payload);

 private:
  /// Throws if the file cannot be read.
  void open(Account& account, const CommittedWatermarks& committed, Json& cached) const;
  Progress latest_progress(const Conversation& conversation, const CommittedWatermarks& committed) const;
  Tally count(const Account& account) const;

  Host host_;
  Agent agent_;
  Conversations conversations_;
  ReadSession read_outline_;
  std::map<std::string, Account> accounts_;
};

}  // namespace sleeptime
