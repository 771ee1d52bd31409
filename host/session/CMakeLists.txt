find_package(simdjson REQUIRED)
pkg_check_modules(MD4C REQUIRED IMPORTED_TARGET md4c)

piso_layer(session piso_config)
piso_optimise(piso_session)
target_link_libraries(piso_session PRIVATE simdjson::simdjson PkgConfig::MD4C)
piso_embed(piso_session html/export.css)
