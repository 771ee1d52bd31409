piso_add_plugin(probe probe.cpp)
piso_add_plugin(sdk-user sdk_user.cpp)
set_target_properties(probe sdk-user PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
