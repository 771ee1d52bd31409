#pragma once

#include <vector>

namespace piso::supervisor {

bool landlock_is_available();

/// From here on this process and its children can change only what is below `writable`, and read besides only
/// `readable` and the system's programs. Where the kernel can, it also bars TCP and signals to other processes.
/// Returns false, with errno set, if that cannot be enforced.
[[nodiscard]] bool confine_this_process(const char* writable, const std::vector<const char*>& readable);

}  // namespace piso::supervisor
