#pragma once

#include <string>

#include "core/message.hpp"

namespace piso {

struct RunOutcome {
  enum class Status { Finished, Truncated, Failed, Aborted, TurnLimit };

  Status status = Status::Finished;
  std::string error;      ///< Why it did not finish, in one line.
  MessagePtr last_reply;  ///< May be null.
};

}  // namespace piso
