find_package(spdlog REQUIRED)

piso_layer(base piso::sdk fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
piso_optimise(piso_base)
# From its headers: most runs log nothing, but a shared library costs every start.
target_link_libraries(piso_base PRIVATE spdlog::spdlog_header_only)
set_source_files_properties(log.cpp PROPERTIES COMPILE_OPTIONS -O1)  # spdlog is slow to optimise, and seldom runs.
set_source_files_properties(install_tree.cpp PROPERTIES COMPILE_DEFINITIONS PISO_VERSION="${PROJECT_VERSION}")
