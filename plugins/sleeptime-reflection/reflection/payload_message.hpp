#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "agent/utterance.hpp"

namespace sleeptime {

struct PayloadMessage {
  Utterance said;  ///< Its text may be a part of the message's.
  std::string conversation;
  std::string project;

  /// As the payload's file has it.
  Json json() const;
  /// As the reflector reads it: one line of JSON.
  std::string prompt_line() const;
};

/// When the first of them was said. Now, if there are none.
std::int64_t earliest_time(const std::vector<PayloadMessage>& messages);

}  // namespace sleeptime
