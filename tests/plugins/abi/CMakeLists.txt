# v1/ is the header as it was released. It never changes, and what is built against it must always load.
add_library(built-for-v1 MODULE "${PROJECT_SOURCE_DIR}/sdk/examples/turn-counter.c")
target_include_directories(built-for-v1 PRIVATE v1)
set_target_properties(built-for-v1 PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

add_library(abi_layout OBJECT layout.c)
target_link_libraries(abi_layout PRIVATE piso::sdk)
