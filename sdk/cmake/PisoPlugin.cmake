# piso_add_plugin(NAME SOURCE...): the target NAME, which builds the plugin NAME.so.
function(piso_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE piso::sdk)
  # With anything more exported, two plugins, or two builds of one, could bind to each other's symbols.
  target_link_options(${name} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map")
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
                                           VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# piso_test_plugin(TARGET PLUGIN): lets the test program TARGET load PLUGIN, whose path is the macro PISO_PLUGIN_FILE.
function(piso_test_plugin target plugin)
  add_dependencies(${target} ${plugin})
  target_link_libraries(${target} PRIVATE piso::sdk ${CMAKE_DL_LIBS})
  target_compile_definitions(${target} PRIVATE PISO_PLUGIN_FILE="$<TARGET_FILE:${plugin}>")
endfunction()
