# piso_bundled_plugin(LIBRARY...): the plugin named after the current folder, from the sources in it.
function(piso_bundled_plugin)
  get_filename_component(name "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  piso_add_plugin(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN})
  foreach(target ${name} ${ARGN})
    if(NOT target MATCHES "::")  # The plugin's own static library, not another project's.
      piso_use_precompiled(${target} plugin_headers)
    endif()
  endforeach()
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${PISO_LIBDIR}/plugins")
  install(TARGETS ${name} LIBRARY DESTINATION ${PISO_LIBDIR}/plugins)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${name}.plugin.json")
    configure_file(${name}.plugin.json "${PROJECT_BINARY_DIR}/${PISO_LIBDIR}/plugins/${name}.plugin.json" COPYONLY)
    install(FILES ${name}.plugin.json DESTINATION ${PISO_LIBDIR}/plugins)
  endif()
endfunction()

# piso_embed_config(TARGET NAME): embeds config/NAME.json, the defaults, and its schema.
function(piso_embed_config target name)
  piso_embed(${target} "${PROJECT_SOURCE_DIR}/config/${name}.json" "${PROJECT_SOURCE_DIR}/config/${name}.schema.json")
endfunction()

# The largest comes first, so that the others compile beside it.
add_subdirectory(sleeptime-reflection)
add_subdirectory(advisor)
add_subdirectory(agent-loop-reflection)
add_subdirectory(loop-guard)
add_subdirectory(mcp)
add_subdirectory(rewind)
add_subdirectory(sandbox)
