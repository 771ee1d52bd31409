piso_add_plugin(probe probe.cpp)
set_target_properties(probe PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
