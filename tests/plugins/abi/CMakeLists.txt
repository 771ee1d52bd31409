# v1/ has the header of release 1.0, and v1-1/ that of 1.1. They never change, and what is built against them must load.
foreach(release v1 v1-1)
  add_library(built-for-${release} MODULE "${PROJECT_SOURCE_DIR}/sdk/examples/turn-counter.c")
  target_include_directories(built-for-${release} PRIVATE ${release})
  set_target_properties(built-for-${release} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endforeach()

add_library(abi_layout OBJECT layout.c)
target_link_libraries(abi_layout PRIVATE piso::sdk)
