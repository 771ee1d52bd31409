// Token estimates, for where no provider has counted yet.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/message.hpp"

namespace piso {

/// Four ASCII characters make a token, and any other character one: bytes / 4 would undercount Chinese.
std::int64_t estimate_tokens(std::string_view text);
std::int64_t estimate_tokens(const Message& message);

}  // namespace piso
