#pragma once

#include <string_view>

namespace piso::plugins {

inline constexpr const char* kEntrySymbol = "piso_plugin_entry";

/// Throws a Refusal unless `image` is a whole shared object that names the entry symbol. The dynamic loader cannot be
/// left to find out: it dies of SIGBUS on a truncated file, and runs the constructors of any library.
void check_plugin_image(std::string_view image);

}  // namespace piso::plugins
