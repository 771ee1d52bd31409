# How the project's targets are declared.

# piso_layer(NAME LIBRARY...): the static library piso_NAME, from the sources in and below the current folder.
# A file named *main.cpp starts a program and is left out.
function(piso_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  add_library(piso_${name} STATIC ${sources})
  target_include_directories(piso_${name} PUBLIC "${PROJECT_SOURCE_DIR}/host")
  target_link_libraries(piso_${name} PUBLIC ${ARGN})
  piso_use_precompiled(piso_${name} host_headers)
endfunction()

# piso_optimise(TARGET): for a target whose loops see every byte of a file, a session or a reply.
function(piso_optimise target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
  set_property(TARGET ${target} PROPERTY DISABLE_PRECOMPILE_HEADERS ON)
endfunction()

# piso_program(TARGET FOLDER SOURCE LIBRARY...): an executable that is built and installed in FOLDER of the tree.
function(piso_program target folder source)
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE ${ARGN})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${folder}")
  install(TARGETS ${target} RUNTIME DESTINATION ${folder})
endfunction()

# piso_embed(TARGET FILE...): makes each file available as a string literal: #include "embedded/<file name>.inc".
function(piso_embed target)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/generated")
  foreach(file IN LISTS ARGN)
    get_filename_component(path "${file}" ABSOLUTE)
    get_filename_component(name "${file}" NAME)
    file(READ "${path}" content)
    file(WRITE "${folder}/staged" "R\"embedded(${content})embedded\"\n")
    configure_file("${folder}/staged" "${folder}/embedded/${name}.inc" COPYONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  endforeach()
  target_include_directories(${target} PRIVATE "${folder}")
  target_compile_options(${target} PRIVATE -Wno-overlength-strings)
endfunction()

# piso_test(NAME LIBRARY...): the Catch2 program test_NAME, from the *_test.cpp files in and below the current folder.
function(piso_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(test_${name} ${sources})
  target_link_libraries(test_${name} PRIVATE piso_test_support ${ARGN})
  target_compile_options(test_${name} PRIVATE -O0)  # Optimising tests costs more time than it saves.
  piso_use_precompiled(test_${name} test_headers)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  add_test(NAME ${name} COMMAND test_${name})
endfunction()
