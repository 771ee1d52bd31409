find_package(simdjson REQUIRED)
find_package(yaml-cpp REQUIRED)
# The archive where there is one: only skills and templates need YAML, but a shared library costs every start.
find_library(PISO_YAML_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)

piso_layer(config piso_core)
target_link_libraries(piso_config PRIVATE simdjson::simdjson "${PISO_YAML_LIBRARY}")

set(config "${PROJECT_SOURCE_DIR}/config")
file(GLOB embedded CONFIGURE_DEPENDS "${config}/catalog/*.json")
list(APPEND embedded "${config}/settings.json" "${config}/settings.schema.json" "${config}/models.schema.json"
     "${config}/auth.schema.json" "${config}/plugin.schema.json")
piso_embed(piso_config ${embedded})

set(index "")
foreach(file IN LISTS embedded)
  get_filename_component(name "${file}" NAME)
  string(APPEND index "{\"${name}\",\n#include \"embedded/${name}.inc\"\n\"\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT generated/embedded/index.inc CONTENT "${index}")
