// The C ABI as the host sees it, wherever the plugin's code runs.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace piso::plugins {

/// JSON (empty for null), or the message of a failure.
struct Reply {
  bool ok = true;
  std::string text;
};

/// Runs a host method for a plugin. Never throws.
using Caller = std::function<Reply(std::string_view method, std::string_view parameters)>;

/// How an endpoint reaches the host between invocations, on threads of its own.
struct EndpointListeners {
  Caller call;  ///< For calls that are part of no invocation.
  std::function<void(std::string_view line)> output;
  std::function<void(const std::string& how)> ended;  ///< Is called before any pending invoke() throws.
};

struct Manifest {
  std::string version;
  std::string description;
  std::string shared_state;  ///< For a warning: what a reload cannot replace in this process, and why. May be empty.
};

/// The file is no plugin that this piso can run, as opposed to a plugin that fails.
class NotAPlugin : public Error {
  using Error::Error;
};

class Endpoint {
 public:
  virtual ~Endpoint() = default;

  /// Loads the file and creates the instance. It must be called first.
  virtual Manifest open() = 0;
  /// Calls that the handler makes go to `caller`, on this thread.
  virtual Reply invoke(std::uint64_t id, std::string_view handler, std::string_view input, const Caller& caller) = 0;
  virtual void cancel(std::uint64_t id) = 0;

  virtual bool can_be_killed() const { return false; }
  /// Ends the plugin by force, if can_be_killed(). Every pending invoke() then throws.
  virtual void kill() {}
  /// Lets the plugin begin to wind up, so that many can do so at once. The destructor waits for it.
  virtual void hang_up() {}
};

}  // namespace piso::plugins
