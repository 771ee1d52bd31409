// The commands that need nothing but the runtime. One that gives no answer of its own succeeds without data.
#pragma once

#include <span>
#include <string_view>

#include "frontends/rpc/call.hpp"
#include "runtime/runtime.hpp"

namespace piso::rpc {

struct Handler {
  std::string_view type;
  void (*run)(Runtime&, Call&);
};
using Handlers = std::span<const Handler>;

/// The state, the model, thinking, the queues and retries.
Handlers settings_handlers();
/// Reading the session and changing to another.
Handlers session_handlers();

}  // namespace piso::rpc
