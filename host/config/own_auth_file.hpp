#pragma once

#include <string>

#include "base/fd.hpp"
#include "base/json_fwd.hpp"
#include "config/agent_dir.hpp"

namespace piso {

/// Exclusive use of piso/auth.json, which holds the credentials that are not shared with pi, in the form of auth.json.
/// The lock is the kernel's, so it lasts through a slow refresh and ends with its process.
class OwnAuthFile {
 public:
  /// Waits for the lock. Throws an Error if it cannot be had.
  explicit OwnAuthFile(const AgentDir& agent_dir);

  /// Null if the provider has no entry. This needs no lock, as the file is replaced in one step.
  static Json entry(const AgentDir& agent_dir, const std::string& provider);
  /// Null removes the entry. The file is written even if nothing changes.
  void put(const std::string& provider, const Json& entry) const;

 private:
  Path file_;
  Fd lock_;
};

}  // namespace piso
