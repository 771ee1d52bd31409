#pragma once

#include <string>
#include <string_view>

namespace piso::plugins {

inline constexpr const char* kEntrySymbol = "piso_plugin_entry";

/// Throws NotAPlugin unless `image` is a whole shared object that names the entry symbol. The dynamic loader cannot be
/// left to find out: it dies of SIGBUS on a truncated file, and runs the constructors of any library.
void check_plugin_image(std::string_view image);

/// The name of a variable that the dynamic loader would share with every other build in the process: one that the
/// plugin can write, and that has GNU's unique binding. Empty if there is none. The image must have been checked.
std::string shared_variable_in(std::string_view image);

}  // namespace piso::plugins
