# The manual, the shell completions, and CPack's settings.

# The man page is made from `piso --help`, so the two cannot disagree.
set(man_page "${PROJECT_BINARY_DIR}/share/man/man1/piso.1")
add_custom_command(
  OUTPUT "${man_page}"
  COMMAND "${CMAKE_COMMAND}" "-DPISO=$<TARGET_FILE:piso>" "-DVERSION=${PROJECT_VERSION}" "-DOUTPUT=${man_page}" -P
          "${CMAKE_CURRENT_SOURCE_DIR}/ManPage.cmake"
  DEPENDS piso mcp sleeptime-reflection ManPage.cmake piso.1.in)
if(NOT PISO_SANITIZE)
  add_custom_target(man_page ALL DEPENDS "${man_page}")
  install(FILES "${man_page}" DESTINATION share/man/man1)
endif()

install(FILES piso.bash DESTINATION share/bash-completion/completions RENAME piso)
install(FILES piso.zsh DESTINATION share/zsh/vendor-completions RENAME _piso)
install(FILES ../README.md DESTINATION share/doc/piso)
install(FILES ../LICENSE DESTINATION share/doc/piso RENAME copyright)
install(FILES ../config/catalog/NOTICE DESTINATION share/doc/piso)
install(DIRECTORY ../docs DESTINATION share/doc/piso)
install(DIRECTORY ../sdk/examples DESTINATION share/doc/piso/sdk PATTERN CMakeLists.txt EXCLUDE PATTERN target EXCLUDE)
install(DIRECTORY ../config/ DESTINATION share/piso/schemas FILES_MATCHING PATTERN *.schema.json PATTERN catalog EXCLUDE)
install(PROGRAMS ../scripts/demo DESTINATION share/piso)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "piso-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The piso project")
set(CPACK_PACKAGE_DESCRIPTION
    "It uses pi's flags, config and sessions. Its bundled plugins make a long tool\nloop check its direction, and turn conversation into git-backed memory.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The first three are loaded at run time, where dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4 (>= 7.87), ${PISO_GIT2_PACKAGE}, libpcre2-8-0, libsqlite3-0 (>= 3.34), ca-certificates")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "bubblewrap, git, g++, cmake, make")
include(CPack)
