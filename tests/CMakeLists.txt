find_package(Catch2 REQUIRED)

add_library(piso_test_support INTERFACE)
target_include_directories(piso_test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(piso_test_support INTERFACE Catch2::Catch2WithMain)
target_compile_definitions(piso_test_support INTERFACE PISO_BUILD_DIR="${PROJECT_BINARY_DIR}"
                                                       PISO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt */*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory(${folder})
endforeach()
