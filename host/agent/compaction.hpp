// Compaction replaces the older part of a conversation by a summary. The session file keeps everything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "agent/event_bus.hpp"
#include "agent/summary.hpp"
#include "config/settings.hpp"
#include "session/session.hpp"

namespace piso {

/// Returns the size in tokens above which a conversation is compacted, or no value if that is turned off.
std::optional<std::int64_t> compaction_threshold(const CompactionSettings& settings, std::int64_t context_window);

/// Returns the index of the first message to keep. The cut never parts a call from its result. It is the latest that
/// keeps `wanted_tokens`, or the one after that if this would keep more than `max_tokens`.
std::size_t find_cut(const Messages& messages, std::int64_t wanted_tokens, std::int64_t max_tokens);

struct CompactionJob {
  CompactionReason reason;
  std::string focus;
  std::int64_t keep_recent_tokens = 0;
  std::int64_t context_window = 0;
  std::function<Summary(const SummaryTask&)> summarize;
};

/// Returns no value if there is too little to compact. A failure is announced on the bus and then thrown as an Error.
std::optional<CompactionResult> compact(Session& session, EventBus& bus, const CompactionJob& job,
                                        const std::stop_token& stop);

}  // namespace piso
