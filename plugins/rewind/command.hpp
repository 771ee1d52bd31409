#pragma once

#include <piso/host.hpp>

#include "store/store.hpp"

namespace rewinding {

/// `/rewind` and its arguments. A failure is an exception.
void run_rewind_command(piso::sdk::Host host, const StoreOptions& options, const piso::sdk::CommandRun& run);

}  // namespace rewinding
