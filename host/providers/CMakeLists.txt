find_package(CURL 7.87 REQUIRED)
find_package(simdjson REQUIRED)

piso_layer(providers piso_core piso_config simdjson::simdjson)
target_link_libraries(piso_providers PRIVATE CURL::libcurl)
