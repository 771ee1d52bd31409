#pragma once

#include <memory>
#include <string_view>

#include "base/files.hpp"

namespace piso {

/// A handle on the rotating log; copies share it, on any thread. It takes diagnostics, never keys or conversation.
/// The file is opened at the first line, and a log that cannot be written is no error.
class Log {
 public:
  Log() = default;  ///< Discards everything.
  explicit Log(Path file);

  void info(std::string_view line) const;
  void warn(std::string_view line) const;
  void error(std::string_view line) const;

 private:
  class Sink;
  std::shared_ptr<Sink> sink_;
};

}  // namespace piso
