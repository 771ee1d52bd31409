// What a commit records besides its files. The commit is thus the one step that makes a reflection count: a crash
// before it repeats the whole payload, and a crash after it repeats nothing.
#pragma once

#include <span>
#include <string>

#include "agent/conversations.hpp"
#include "memory/git.hpp"

namespace sleeptime {

/// Its commits have no files. They record the payloads that changed nothing.
inline constexpr const char* kUnchangedRef = "refs/piso/unchanged";

/// `Reflected-Through: <conversation> <session id> <serial> <position> <offset> <message id> <message's time>`, and
/// where there are exceptions to that, `Reflected-Except: <conversation> <JSON>`.
std::string watermark_trailers(const Watermarks& watermarks);

/// The watermarks in the commits of main and of all refs under refs/piso.
class CommittedWatermarks {
 public:
  explicit CommittedWatermarks(const Repository& repository);

  /// Returns all that were recorded for the conversation, the latest first.
  std::span<const Progress> of(const Conversation& conversation) const;

 private:
  void add(const Commit& commit);

  std::map<std::pair<std::string, std::string>, std::vector<Progress>> all_;  ///< By key and session.
};

}  // namespace sleeptime
