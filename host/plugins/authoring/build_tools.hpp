// Running compilers, CMake and git for a plugin.
#pragma once

#include <stop_token>
#include <string_view>

#include "base/files.hpp"
#include "base/process.hpp"

namespace piso::plugins {

/// If the tool fails, throws an Error with its output.
void run_build_tool(const Command& command, const std::stop_token& stop);

/// A new private folder inside `parent`, removed with its content when this is destroyed.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  Path operator/(std::string_view name) const { return path_ / name; }

 private:
  Path path_;
};

}  // namespace piso::plugins
