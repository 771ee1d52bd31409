#pragma once

namespace piso::plugins {

/// From now on, a crash inside a handler that runs in this process first prints a line that names the plugin.
void name_crashing_plugins();

}  // namespace piso::plugins
