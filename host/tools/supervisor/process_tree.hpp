#pragma once

#include <string>
#include <vector>

#include <sys/types.h>

namespace piso::supervisor {

struct Process {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t session = 0;
  bool ignores_hangup = false;  ///< As under nohup.
  std::string name;
};

/// The living processes below `ancestor`, parents first.
std::vector<Process> descendants_of(pid_t ancestor);

}  // namespace piso::supervisor
