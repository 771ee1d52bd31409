// Where each line of memory came from, as trailers of the commit that brought it. The user's words themselves stay in
// the session, and so off any remote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "memory/git.hpp"

namespace sleeptime {

struct Source {
  std::string conversation;
  std::string message_id;
  std::string sentence{};  ///< The digest of the sentence on which code found the line to rest. Empty for a guess.
  std::int64_t said_ms = 0;

  bool is_guess() const { return sentence.empty(); }
};

/// `Source: <digest of the line> <conversation> <message id> [guess]`, and unless it is a guess,
/// `Said: <digest of the line> <digest of the sentence> <time>`.
std::string source_trailers(std::string_view line, const Source& source);

/// By the digest of the line.
std::map<std::string, Source> sources_in(const Commit& commit);

}  // namespace sleeptime
