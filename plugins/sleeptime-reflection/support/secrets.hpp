#pragma once

#include <string>
#include <string_view>

namespace sleeptime {

/// Puts `[redacted]` in the place of keys, tokens and passwords of known shapes. Its time is linear in the text.
std::string redact_secrets(std::string_view text);

inline bool has_secret(std::string_view text) { return redact_secrets(text) != text; }

}  // namespace sleeptime
