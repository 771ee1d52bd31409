// Which sentences of a prompt the user typed. Only those can put a line into memory, or take one out.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/error.hpp"

namespace sleeptime {

struct PromptSentence {
  std::string text;
  bool is_typed = true;    ///< Otherwise it was pasted, attached, piped in or quoted.
  std::size_t offset = 0;  ///< About where it starts in the redacted prompt.
};

/// Takes the secrets out of a text.
using Redact = std::function<std::string(std::string_view)>;

/// Of a user's message: all typed sentences, and the first few others that sound like a rule, so that the user can be
/// told why those do not count. `redacted` is the message's text after `redact`.
std::vector<PromptSentence> sentences_of_prompt(const Json& message, std::string_view redacted, const Redact& redact);

}  // namespace sleeptime
