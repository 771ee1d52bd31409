#pragma once

#include <cstddef>

namespace piso {

inline constexpr int kMaxImageSide = 2000;
/// 4.5 MiB in base64, which is below the strictest provider's limit.
inline constexpr std::size_t kMaxImageBytes = 3'538'944;

}  // namespace piso
