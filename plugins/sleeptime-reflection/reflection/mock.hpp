#pragma once

#include <piso/host.hpp>

namespace sleeptime {

/// Answers for `--model mock`, by rules: as a reflector it keeps the user's statements of lasting preference, and as
/// the agent it tells what its memory says of the user. Null for any other request.
piso::sdk::Json answer_as_mock(const piso::sdk::ModelRequest& request);

}  // namespace sleeptime
