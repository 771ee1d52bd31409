piso_precompile(host_headers LIBRARIES fmt::fmt nlohmann_json::nlohmann_json HEADERS <fmt/core.h> <nlohmann/json.hpp>)

# From the bottom up: a layer includes only those before it. scripts/check-layers reads this list.
set(PISO_LAYERS base core config session providers tools agent runtime plugins frontends cli)
foreach(layer IN LISTS PISO_LAYERS)
  add_subdirectory(${layer})
endforeach()
