find_package(CURL 7.87 REQUIRED)
find_package(simdjson REQUIRED)
# The archive where there is one: only a sign-in needs it, but a shared library costs every start.
find_library(PISO_NETTLE_LIBRARY NAMES libnettle.a nettle REQUIRED)

piso_layer(providers piso_core piso_config simdjson::simdjson)
piso_optimise(piso_providers)
# libcurl is opened at its first use (http/libcurl.hpp).
target_include_directories(piso_providers SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
target_link_libraries(piso_providers PRIVATE ${CMAKE_DL_LIBS} "${PISO_NETTLE_LIBRARY}")
