#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "session/session.hpp"

namespace piso {

/// The counts cover the whole file: every branch, summaries and side calls included.
struct SessionStats {
  std::size_t user_messages = 0;
  std::size_t assistant_messages = 0;
  std::size_t tool_calls = 0;
  std::size_t tool_results = 0;
  std::size_t total_messages = 0;
  Usage usage;
  std::map<std::string, Usage> usage_by_model;  ///< By `provider/id`; what names no model is "tools and summaries".
};

/// The first call on a session reads its history; later ones cost only what was appended since.
SessionStats stats_of(const Session& session);

}  // namespace piso
