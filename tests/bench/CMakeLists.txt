find_package(CURL REQUIRED)
find_package(simdjson REQUIRED)

add_executable(bare_agent bare_agent.cpp)
target_link_libraries(bare_agent PRIVATE CURL::libcurl simdjson::simdjson)
piso_optimise(bare_agent)
set_target_properties(bare_agent PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
