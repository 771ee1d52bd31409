#pragma once

#include <string>
#include <string_view>

#include "support/text.hpp"

namespace sleeptime {

/// Puts `[redacted]` in the place of keys, tokens and passwords of known shapes. Its time is linear in the text.
std::string redact_secrets(std::string_view text);

inline bool has_secret(std::string_view text) { return redact_secrets(text) != text; }

/// The names of all known shapes.
Strings secret_shapes();
/// The names of those that `text` has.
Strings secret_shapes_in(std::string_view text);

}  // namespace sleeptime
