#pragma once

#include <stop_token>

#include "base/files.hpp"
#include "runtime/runtime.hpp"

namespace piso::plugins {

/// A build that is loaded from its source is not optimised, which halves the author's wait. One that is installed is.
enum class BuildKind { Quick, Optimised };

/// Returns the shared object for a C or C++ file. It is built only if the file, a header that it includes or the
/// compiler's command has changed. A line `// libraries: curl z` in the file links those libraries.
/// An Error carries the compiler's own words.
Path compile_cached(const Runtime& runtime, const Path& source, BuildKind kind, const std::stop_token& stop);

}  // namespace piso::plugins
