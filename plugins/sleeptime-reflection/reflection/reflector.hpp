#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "reflection/backlog.hpp"
#include "reflection/reflector_tools.hpp"
#include "reflection/worktree.hpp"

namespace sleeptime {

/// The lines between these two in the reflector's first message are the payload.
inline constexpr std::string_view kPayloadOpen = "<conversation>\n";
inline constexpr std::string_view kPayloadClose = "\n</conversation>\n";
inline constexpr std::string_view kInstructionLabel = "The user's instruction for this reflection: ";

struct Assignment {
  piso::sdk::Model model;
  std::string model_reference;  ///< As it was given, with any thinking level; empty for the session's.
  std::string instruction;
  std::int64_t token_budget = 0;  ///< 0: none.
  std::function<void(std::int64_t tokens)> on_spend;
};

/// The sub-agent that reads one payload and edits the worktree.
class Reflector {
 public:
  Reflector(Host host, const Agent& agent, const Settings& settings, const Worktree& worktree, Assignment assignment);

  /// What every request costs before any payload.
  std::int64_t overhead_tokens() const;
  /// How large a payload leaves the model room to work. Throws if memory alone fills its window.
  std::int64_t payload_tokens() const;

  /// What a message adds to a payload.
  std::int64_t tokens_of(const PayloadMessage& message) const;

  /// Throws, with the cause, unless there is evidence that the work was done.
  Findings run(const std::string& run, const Payload& payload);

 private:
  std::string system_prompt(const Strings& projects) const;
  std::string first_message(const Payload& payload) const;
  std::int64_t reply_tokens() const;

  Host host_;
  const Agent& agent_;
  const Settings& settings_;
  const Worktree& worktree_;
  Assignment assignment_;
};

}  // namespace sleeptime
