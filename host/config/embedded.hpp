// The files of config/, compiled in as text so that a run parses only those that it needs.
#pragma once

#include <string_view>

namespace piso {

/// By file name, such as `settings.schema.json`; empty if there is none.
std::string_view embedded_file(std::string_view name);

}  // namespace piso
