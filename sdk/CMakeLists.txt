include(CMakePackageConfigHelpers)
include(cmake/PisoPlugin.cmake)

add_library(piso_sdk INTERFACE)
add_library(piso::sdk ALIAS piso_sdk)
target_include_directories(piso_sdk INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
piso_precompile(plugin_headers LIBRARIES piso::sdk HEADERS <piso/plugin.hpp>)

# Puts a file at PLACE in both the build tree and the installed one.
function(piso_ship file place)
  configure_file("${file}" "${PROJECT_BINARY_DIR}/${place}" COPYONLY)
  get_filename_component(folder "${place}" DIRECTORY)
  install(FILES "${PROJECT_BINARY_DIR}/${place}" DESTINATION "${folder}")
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" piso/*)
foreach(header IN LISTS headers)
  piso_ship(${header} include/${header})
endforeach()
foreach(file pisoConfig.cmake PisoPlugin.cmake plugin.map)
  piso_ship(cmake/${file} lib/cmake/piso/${file})
endforeach()

# The guide to writing plugins is a skill, with the docs that it points to beside it.
piso_ship(skill/SKILL.md share/piso/skills/piso-plugins/SKILL.md)
foreach(page plugins.md plugin-api.md porting-from-pi.md)
  piso_ship(../docs/${page} share/piso/skills/piso-plugins/${page})
endforeach()

write_basic_package_version_file(version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
piso_ship("${CMAKE_CURRENT_BINARY_DIR}/version.cmake" lib/cmake/piso/pisoConfigVersion.cmake)
configure_file(cmake/piso.pc.in piso.pc @ONLY)
piso_ship("${CMAKE_CURRENT_BINARY_DIR}/piso.pc" lib/pkgconfig/piso.pc)

if(PISO_TESTS)
  add_subdirectory(examples)
endif()
