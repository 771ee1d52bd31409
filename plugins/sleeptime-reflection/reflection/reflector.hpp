// There are two ways to reflect. Without checks (reflection/unchecked.hpp) the editor, a sub-agent, changes the files
// as it sees fit. With checks (reflection/checked.hpp) the model answers closed questions and code changes the files,
// so the editor is seldom needed. Both give Findings, and neither commits anything.
#pragma once

#include <cstdint>
#include <string>

#include "reflection/assignment.hpp"
#include "reflection/backlog.hpp"
#include "reflection/findings.hpp"

namespace sleeptime {

/// Finds what memory should keep of one payload, with or without checks as the settings say.
class Reflector {
 public:
  Reflector(Host host, const Agent& agent, const Settings& settings, const Worktree& worktree, Assignment assignment);

  /// What a request costs before any payload.
  std::int64_t overhead_tokens() const;
  /// How large a payload leaves the model room to work. Throws if memory alone fills its window.
  std::int64_t payload_tokens() const;

  /// What a message adds to a payload.
  std::int64_t tokens_of(const PayloadMessage& message) const;

  /// Throws, with the cause, unless there is evidence that the work was done.
  Findings run(const std::string& run, const Payload& payload) const;

 private:
  bool only_asks_questions() const;

  ReflectionContext context_;
};

}  // namespace sleeptime
