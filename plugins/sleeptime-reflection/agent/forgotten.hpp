// The texts that the user told this machine to forget. Search hides the earlier messages that have one, or `recall`
// would bring them back into a prompt.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "agent/agent.hpp"

namespace sleeptime {

class ForgottenTexts {
 public:
  explicit ForgottenTexts(const Agent& agent);

  static void add(const Agent& agent, std::string_view text);

  /// Whether a message has a text that was forgotten after it was said.
  bool covers(std::string_view message, std::int64_t said_ms) const;

 private:
  std::map<std::string, std::int64_t> forgotten_ms_;  ///< By the text, in lower case.
};

}  // namespace sleeptime
