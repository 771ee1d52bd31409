# The headers that nearly every unit includes are compiled once for the host, once for plugins and once for tests.

# piso_precompile(NAME LIBRARIES ... HEADERS ...): the standard headers and these, for piso_use_precompiled().
function(piso_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "LIBRARIES;HEADERS")
  set(standard algorithm array atomic charconv chrono condition_variable deque filesystem functional future map memory
               mutex optional set span stop_token string thread variant vector)
  list(TRANSFORM standard REPLACE ".+" "<\\0>")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE ${given_LIBRARIES})
  target_precompile_headers(${name} PRIVATE ${standard} ${given_HEADERS})
endfunction()

# piso_use_precompiled(TARGET NAME): the target must be compiled with the same -O flag and libraries as NAME.
function(piso_use_precompiled target name)
  target_precompile_headers(${target} REUSE_FROM ${name})
  target_compile_options(${target} PRIVATE -fPIC)  # A program would get -fPIE, which counts as another flag too.
endfunction()
