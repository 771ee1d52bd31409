// Opening a session's file, whatever version and encoding it is in.
#pragma once

#include "base/files.hpp"
#include "base/warn.hpp"

namespace piso {

/// A file in UTF-16 or of an older version is converted in memory, and must not be larger than this.
inline constexpr std::size_t kMaxConvertedBytes = 512 << 20;

/// Returns a descriptor that reads as version 3 in UTF-8. Any conversion is done in memory, not in the file.
Fd open_for_reading(const Path& file);

/// The same, with the writer's lock: throws SessionBusy if another has it. A file that needs converting is rewritten,
/// and the original kept beside it.
Fd open_for_writing(const Path& file, const Warn& warn);

/// Opens for appending, takes the writer's lock and converts nothing. The lock ends with the descriptor or the process.
Fd open_locked(const Path& file, int extra_flags);

/// Whether `file` still names what `fd` has open.
bool is_same_file(const Path& file, int fd);

/// A name beside `file` that no one takes for a session.
Path backup_name_for(const Path& file);

}  // namespace piso
