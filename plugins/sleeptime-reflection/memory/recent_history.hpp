// Conversations are not reflected in the order in which they happened, and the user changes memory in between. So
// before old words count, they are set against all that has happened since they were said. That is read from main's
// commits alone, and therefore holds on every machine that syncs.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "language/terms.hpp"
#include "memory/sources.hpp"

namespace sleeptime {

/// `Withdrawn: <time> <digest of each term>...`: words like `text` that were said before then no longer count.
std::string withdrawal_trailer(std::string_view text, std::int64_t time_ms);
/// One for each line that `before` has and `after` lacks.
std::string withdrawal_trailers(const Tree& before, const Tree& after, std::int64_t time_ms);

/// Why a line is dropped if it is withdrawn.
inline constexpr std::string_view kWithdrawnReason = "it was removed or replaced after you said this";

class RecentHistory {
 public:
  /// It can answer for words that were said at `since_ms` or later.
  RecentHistory(const Repository& repository, std::int64_t since_ms);

  /// Whether something like `text` was forgotten, undone, rejected, replaced or deleted by hand after `said_ms`.
  bool is_withdrawn(std::string_view text, std::int64_t said_ms) const;
  /// Whether this line of memory goes back to words, or to an edit by hand, later than `said_ms`.
  bool is_newer(const std::string& line, std::int64_t said_ms) const;
  /// Whether this line of memory came from that very sentence.
  bool came_from(const std::string& line, const Source& source) const;

 private:
  struct Withdrawal {
    std::int64_t time_ms = 0;
    Stems digests;
  };

  void read(const Repository& repository, const Commit& commit);

  std::vector<Withdrawal> withdrawals_;
  std::map<std::string, Source> sources_;  ///< The latest, by the digest of the line.
};

}  // namespace sleeptime
