#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "base/clock.hpp"
#include "base/fd.hpp"

namespace piso {

/// The address on loopback to which a browser is sent back at the end of a sign-in.
class RedirectListener {
 public:
  /// A `port` of 0 takes any. Throws an Error if the port cannot be had.
  explicit RedirectListener(int port);

  int port() const { return port_; }

  /// Returns the path and query of the first request that `is_wanted` accepts, and answers all others with a 404.
  /// No value if `stop` or the `deadline` comes first.
  std::optional<std::string> await(const std::function<bool(const std::string& target)>& is_wanted,
                                   SteadyClock::time_point deadline, const std::stop_token& stop) const;

 private:
  Fd socket_;
  int port_;
};

}  // namespace piso
