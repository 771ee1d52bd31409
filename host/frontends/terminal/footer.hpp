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

/// The plugins', by key.
using Statuses = std::map<std::string, StyledLine>;

Lines footer_rows(const SessionFacts& facts, const Statuses& statuses, int width);
/// What a plugin's footer is drawn from.
RawJson footer_subject(const SessionFacts& facts, const Statuses& statuses);

}  // namespace piso::terminal
