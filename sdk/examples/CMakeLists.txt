# Each file here also runs as it is: piso -e FILE.
set(output "${PROJECT_BINARY_DIR}/examples")
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.c)
foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  piso_add_plugin(${name} "${source}")
  if(source MATCHES "cpp$")
    piso_use_precompiled(${name} plugin_headers)
  endif()
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${output}")
endforeach()

find_program(PISO_CARGO cargo)
# rustup leaves a `cargo` that fails until it is given a toolchain.
execute_process(COMMAND "${PISO_CARGO}" --version RESULT_VARIABLE cargo_status OUTPUT_QUIET ERROR_QUIET)
if(cargo_status EQUAL 0)
  set(crate "${CMAKE_CURRENT_SOURCE_DIR}/rust-clock")
  add_custom_command(
    OUTPUT "${output}/rust-clock.so"
    COMMAND "${PISO_CARGO}" build --quiet --release --offline --manifest-path "${crate}/Cargo.toml" --target-dir rust
    COMMAND "${CMAKE_COMMAND}" -E copy rust/release/librust_clock.so "${output}/rust-clock.so"
    DEPENDS "${crate}/Cargo.toml" "${crate}/src/lib.rs")
  add_custom_target(rust-clock ALL DEPENDS "${output}/rust-clock.so")
endif()
