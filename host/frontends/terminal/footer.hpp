#pragma once

#include <map>
#include <string>

#include "frontends/terminal/text/line.hpp"
#include "runtime/runtime.hpp"

namespace piso::terminal {

struct SessionFacts {
  std::string folder;
  std::string branch;
  std::string name;
  std::string model;
  Usage usage;
  ContextUsage context;

  /// Without what needs the session.
  static SessionFacts at_start(Runtime& runtime);
  /// May read the session's history from disk.
  static SessionFacts of(Runtime& runtime);
};

/// `statuses` are the plugins', by key.
Lines footer_rows(const SessionFacts& facts, const std::map<std::string, std::string>& statuses, int width);

}  // namespace piso::terminal
