# All but the entry point, so that the fuzzer can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
add_library(mcp_client STATIC ${sources})
target_include_directories(mcp_client PUBLIC "${PROJECT_SOURCE_DIR}/plugins")
target_link_libraries(mcp_client PUBLIC piso::sdk fmt::fmt PRIVATE "${PISO_NETTLE_LIBRARY}")

piso_bundled_plugin(mcp_client)
