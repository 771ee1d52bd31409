// What every part of the plugin uses.
#pragma once

#include <chrono>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "mcp/support/workers.hpp"
#include "piso/host.hpp"
#include "piso/text.hpp"

namespace mcp {

namespace sdk = piso::sdk;
using sdk::Json;
using Clock = std::chrono::steady_clock;
using Millis = std::chrono::milliseconds;

template <typename Failure = sdk::Error, typename... Values>
[[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) {
  throw Failure(fmt::format(format, std::forward<Values>(values)...));
}

/// A server's text, made fit for a message.
inline std::string shown(std::string_view text) { return sdk::one_line(text, 400); }

/// The server refuses until the user has signed in.
struct NeedsSignIn : sdk::Error {
  using Error::Error;
};

/// Outlives all work of the plugin.
struct Context {
  sdk::Host host;
  sdk::HostInfo info;
  Workers& workers;
};

}  // namespace mcp
