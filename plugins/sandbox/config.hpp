#pragma once

#include <vector>

#include <piso/host.hpp>

#include "paths.hpp"

namespace sandbox {

/// The user's sandbox.json and the project's, added up.
struct Config {
  std::vector<Path> writable;
  std::vector<Path> read_only;
  std::vector<Path> hidden;
  bool network = false;
};

/// Throws if a file is broken. Of a project that is not trusted, only what tightens the rules counts.
Config read_config(piso::sdk::Host host);

}  // namespace sandbox
