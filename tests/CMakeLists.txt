find_package(Catch2 REQUIRED)

add_library(piso_test_support INTERFACE)
target_include_directories(piso_test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(piso_test_support INTERFACE Catch2::Catch2WithMain)
target_compile_definitions(piso_test_support INTERFACE PISO_BUILD_DIR="${PROJECT_BINARY_DIR}"
                                                       PISO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
piso_precompile(test_headers LIBRARIES Catch2::Catch2 HEADERS "${CMAKE_CURRENT_SOURCE_DIR}/support/catch.hpp")
target_compile_options(test_headers PRIVATE -O0)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt */*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory(${folder})
endforeach()
