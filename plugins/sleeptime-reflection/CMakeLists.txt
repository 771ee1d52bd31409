find_package(yaml-cpp REQUIRED)
pkg_check_modules(git2 REQUIRED libgit2)
pkg_check_modules(pcre2 REQUIRED libpcre2-8)
pkg_check_modules(sqlite3 REQUIRED sqlite3)

# All but the entry point, so that tests can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
add_library(sleeptime STATIC ${sources})
target_include_directories(sleeptime PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" PRIVATE ${git2_INCLUDE_DIRS} ${pcre2_INCLUDE_DIRS}
                           ${sqlite3_INCLUDE_DIRS})
target_link_libraries(sleeptime PUBLIC piso::sdk fmt::fmt PRIVATE ${YAML_CPP_LIBRARIES} ${CMAKE_DL_LIBS})
piso_embed_config(sleeptime sleeptime-reflection)
file(GLOB questions CONFIGURE_DEPENDS admission/questions/*.md)
piso_embed(sleeptime reflection/editor.md commands/page.css ${questions})

# libgit2, PCRE2 and SQLite are opened at their first use (support/lazy_library.hpp), so only their names are built in.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" git2_abi "${git2_VERSION}")
target_compile_definitions(sleeptime PRIVATE LIBGIT2_SONAME="libgit2.so.${git2_abi}")
set(PISO_GIT2_PACKAGE "libgit2-${git2_abi}" CACHE INTERNAL "The Debian package of the libgit2 that is loaded")

piso_bundled_plugin(sleeptime)
