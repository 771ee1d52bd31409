#pragma once

#include <string>
#include <vector>

#include "session/session.hpp"

namespace piso::rpc {

/// The roots as a JSON list of `{entry, label?, labelTimestamp?, children}`. It nests once for each entry of a branch,
/// so it is written without recursion.
std::string tree_json(const std::vector<Entry>& entries);

}  // namespace piso::rpc
