#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/files.hpp"
#include "config/resources.hpp"
#include "core/model_info.hpp"

namespace piso {

enum class Mode { Interactive, Print, Json, Rpc };
inline constexpr auto kModeNames = enum_names<Mode>(
    {{Mode::Interactive, "interactive"}, {Mode::Print, "print"}, {Mode::Json, "json"}, {Mode::Rpc, "rpc"}});

struct SessionOptions {
  bool persist = true;
  bool continue_latest = false;
  std::string open;  ///< A file, created if need be, or the start of an id.
  std::string fork;  ///< Likewise, but it must exist.
  std::string id;
  std::string name;
  Path folder;
};

/// What the command line asks of the runtime.
struct Options {
  Mode mode = Mode::Print;
  SessionOptions session;
  ResourceOptions resources;

  std::string provider;
  std::string model;
  std::string api_key;
  std::optional<ThinkingLevel> thinking;
  std::vector<std::string> model_scope;

  std::optional<std::vector<std::string>> tools;
  std::vector<std::string> excluded_tools;
  bool no_builtin_tools = false;

  std::optional<std::string> system_prompt;
  std::vector<std::string> appended_system_prompts;

  std::string theme;     ///< Over the setting.
  bool verbose = false;  ///< Over `quietStartup`.
};

}  // namespace piso
