// The messages of a session file, as reflection and search read them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "support/text.hpp"

namespace sleeptime {

/// What was said, without what plugins and summaries added.
struct Utterance {
  std::string id;
  std::string role;      ///< user, assistant or tool
  std::string provider;  ///< Of an assistant's message.
  std::int64_t time_ms = 0;
  std::string text;
  std::vector<Json> tool_calls;
  std::uint64_t position = 0;  ///< Where its entry starts.
  std::uint64_t end = 0;

  /// The same message with only `size` bytes of its text, from `offset`.
  Utterance part(std::size_t offset, std::size_t size) const;
};

struct Utterances {
  std::vector<Utterance> items;
  std::uint64_t next = 0;
  bool at_end = true;
};

/// From about `max_bytes` of a session file, in the file's order. Secrets are redacted and tool output is cut.
using ReadSession = std::function<Utterances(const Path& file, std::uint64_t position, std::uint64_t max_bytes)>;
ReadSession session_reader(Host host);

/// Until `visit` returns false.
void for_each_utterance(const ReadSession& read, const Path& file, std::uint64_t position,
                        const std::function<bool(const Utterance&)>& visit);

std::uint64_t size_or_zero(const Path& file);

}  // namespace sleeptime
