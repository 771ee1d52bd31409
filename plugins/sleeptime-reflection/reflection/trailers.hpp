// What a commit records besides its files. The commit is thus the one step that makes a reflection count: a crash
// before it repeats the whole payload, and a crash after it repeats nothing.
#pragma once

#include <string>

#include "memory/git.hpp"
#include "reflection/backlog.hpp"

namespace sleeptime {

/// Its commits have no files. They record the payloads that changed nothing.
inline constexpr const char* kUnchangedRef = "refs/piso/unchanged";

/// `Reflected-Through: <conversation> <session id> <serial> <position> <offset> <message id>`
std::string watermark_trailers(const Watermarks& watermarks);

/// The latest of each conversation, from main and from all under refs/piso.
class CommittedWatermarks {
 public:
  explicit CommittedWatermarks(const Repository& repository);

  Watermark of(const Conversation& conversation) const;

 private:
  std::map<std::pair<std::string, std::string>, Watermark> latest_;  ///< By key and session.
};

}  // namespace sleeptime
