#pragma once

#include <stop_token>

#include "base/files.hpp"
#include "runtime/runtime.hpp"

namespace piso::plugins {

/// The shared object for a C or C++ source file. It is built only if the file, a header that it includes or the
/// compiler's command has changed. An Error carries the compiler's own words.
Path compile_cached(const Runtime& runtime, const Path& source, const std::stop_token& stop);

}  // namespace piso::plugins
