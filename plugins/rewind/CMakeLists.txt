pkg_check_modules(git2 REQUIRED IMPORTED_TARGET libgit2)

# The part that knows only files, so that tests can link it.
file(GLOB sources CONFIGURE_DEPENDS store/*.cpp)
add_library(rewind_store STATIC ${sources})
target_include_directories(rewind_store PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(rewind_store PUBLIC piso::sdk fmt::fmt PkgConfig::git2)

piso_bundled_plugin(rewind_store)
piso_embed_config(rewind rewind)
