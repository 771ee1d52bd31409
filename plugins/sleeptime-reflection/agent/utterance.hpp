// The messages of a session file, as reflection and search read them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "agent/agent.hpp"
#include "agent/prompt_sentences.hpp"
#include "support/text.hpp"

namespace sleeptime {

/// A command that the agent ran with bash.
struct ShellCall {
  std::string call_id;
  std::string command;
};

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
  std::vector<PromptSentence> sentences{};  ///< Of a user's message.
  std::vector<ShellCall> shell_calls{};     ///< Of an assistant's message.
  std::string call_id{};                    ///< Of a tool's result.
  bool is_error = false;                    ///< Of a tool's result.

  /// The same message with only `size` bytes of its text, from `offset`, and the sentences that start there.
  Utterance part(std::size_t offset, std::size_t size) const;
};

/// Takes out the secrets of known shapes, and the credentials that piso holds.
std::string redact(const Host& host, std::string_view text);

/// How much of a message is read. Redacting its text costs far more than finding it.
enum class Detail {
  Outline,  ///< Its id, role, provider and time.
  Words,    ///< Also the text, unless it is a tool's.
  All
};

/// No value for an entry that is no message of the user, the assistant or a tool.
std::optional<Utterance> utterance_in(const Host& host, const Json& entry, Detail detail = Detail::All);

struct Utterances {
  std::vector<Utterance> items;
  std::uint64_t next = 0;
  bool at_end = true;
  std::vector<std::uint64_t> damaged{};  ///< As in a SessionSlice.
};

/// Reads the messages in about `max_bytes` of a session file, in its order. Secrets are redacted and tool output is
/// cut.
using ReadSession = std::function<Utterances(const Path& file, std::uint64_t position, std::uint64_t max_bytes)>;
/// Returns a reader that asks the host. A file that is missing or empty has no messages.
ReadSession session_reader(Host host, Detail detail = Detail::All);

/// Visits the messages from `position` on, until `visit` returns false.
void for_each_utterance(const ReadSession& read, const Path& file, std::uint64_t position,
                        const std::function<bool(const Utterance&)>& visit);

std::uint64_t size_or_zero(const Path& file);

}  // namespace sleeptime
