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

inline constexpr auto kRunStatusNames = enum_names<RunOutcome::Status>({{RunOutcome::Status::Finished, "finished"},
                                                                        {RunOutcome::Status::Truncated, "truncated"},
                                                                        {RunOutcome::Status::Failed, "failed"},
                                                                        {RunOutcome::Status::Aborted, "aborted"},
                                                                        {RunOutcome::Status::TurnLimit, "turnLimit"}});

}  // namespace piso
