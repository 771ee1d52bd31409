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
  bool is_exiting = false;      ///< The kernel is taking it down, which is slow for one that has namespaces of its own.
  std::string name;
};

/// The living processes below `ancestor`, parents first.
std::vector<Process> descendants_of(pid_t ancestor);

}  // namespace piso::supervisor
