#pragma once

#include <string_view>

#include "base/files.hpp"

namespace piso {

std::string_view version();

/// Where piso's own files are. They are found from the running program, so a tree works from any prefix.
struct InstallTree {
  Path prefix;

  static InstallTree of_this_program();

  Path program() const { return prefix / "bin/piso"; }
  Path helper(std::string_view name) const { return prefix / "lib/piso" / name; }
  Path bundled_plugins() const { return prefix / "lib/piso/plugins"; }
  Path include_dir() const { return prefix / "include"; }
  Path cmake_dir() const { return prefix / "lib/cmake/piso"; }
};

}  // namespace piso
