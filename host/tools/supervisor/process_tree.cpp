#include "tools/supervisor/process_tree.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <optional>
#include <string_view>

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

namespace piso::supervisor {
namespace {

/// Reads /proc/PID/stat; see proc(5). Empty for a process that has ended.
std::optional<Process> describe_process(pid_t pid) {
  std::array<char, 2048> buffer{};
  const int file = open(("/proc/" + std::to_string(pid) + "/stat").c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return std::nullopt;
  const ssize_t length = read(file, buffer.data(), buffer.size() - 1);
  close(file);

  const std::string_view line = buffer.data();
  const std::size_t name_start = line.find('(') + 1;
  const std::size_t name_end = line.rfind(')');  // The name itself may hold one.
  if (length <= 0 || name_end == std::string_view::npos) return std::nullopt;
  const auto field = [&](int number) {
    std::size_t at = name_end;
    for (int current = 2; current < number; ++current) at = line.find(' ', at) + 1;
    return line.data() + at;
  };
  const auto number = [&](int position) { return std::strtoul(field(position), nullptr, 10); };

  constexpr int kState = 3, kParent = 4, kSession = 6, kFlags = 9, kThreads = 20, kIgnoredSignals = 33;
  constexpr unsigned kExitingFlag = 4;  // The kernel's PF_EXITING.
  if (*field(kState) == 'Z' && number(kThreads) <= 1) return std::nullopt;
  return Process{.pid = pid,
                 .parent = static_cast<pid_t>(number(kParent)),
                 .session = static_cast<pid_t>(number(kSession)),
                 .ignores_hangup = (number(kIgnoredSignals) >> (SIGHUP - 1) & 1) != 0,
                 .is_exiting = (number(kFlags) & kExitingFlag) != 0 && number(kThreads) <= 1,
                 .name = std::string(line.substr(name_start, name_end - name_start))};
}

std::multimap<pid_t, Process> processes_by_parent() {
  std::multimap<pid_t, Process> processes;
  DIR* folder = opendir("/proc");
  if (folder == nullptr) return processes;
  while (const dirent* entry = readdir(folder)) {
    const pid_t pid = std::atoi(entry->d_name);
    if (const auto process = pid > 0 ? describe_process(pid) : std::nullopt) {
      processes.emplace(process->parent, *process);
    }
  }
  closedir(folder);
  return processes;
}

}  // namespace

std::vector<Process> descendants_of(pid_t ancestor) {
  auto candidates = processes_by_parent();
  std::vector<Process> found;
  const auto take_children = [&](pid_t parent) {
    while (auto child = candidates.extract(parent)) found.push_back(std::move(child.mapped()));
  };
  take_children(ancestor);
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (std::size_t next = 0; next < found.size(); ++next) take_children(found[next].pid);
  return found;
}

}  // namespace piso::supervisor
