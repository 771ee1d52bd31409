#pragma once

#include <optional>
#include <string>

#include "memory/git.hpp"

namespace sleeptime {

/// Where a line of memory came from. The words themselves stay in the session, and so off any remote.
struct Source {
  std::string conversation;
  std::string message_id;
  bool is_guess = false;
};

/// `Source: <digest of the line> <conversation> <message id> [guess]`
std::string source_trailer(std::string_view line, const Source& source);
std::optional<Source> find_source(const Commit& commit, std::string_view line);

}  // namespace sleeptime
