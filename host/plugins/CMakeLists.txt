find_package(Boost 1.74 REQUIRED CONFIG)

piso_layer(plugins piso_runtime)
target_link_libraries(piso_plugins PRIVATE piso::sdk Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(piso_plugins PRIVATE BOOST_DLL_USE_STD_FS)
piso_embed(piso_plugins authoring/scaffold/plugin.cpp.in authoring/scaffold/test.cpp.in
           authoring/scaffold/CMakeLists.txt.in authoring/scaffold/README.md.in)

# The helper starts once for each plugin, so it takes only the few sources that it needs.
set(helper_sources boundary/helper_main.cpp boundary/elf_check.cpp boundary/library.cpp boundary/wire.cpp)
piso_program(piso-plugin-helper ${PISO_LIBDIR} "${helper_sources}" piso_base piso::sdk Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(piso-plugin-helper PRIVATE BOOST_DLL_USE_STD_FS)
add_dependencies(piso_plugins piso-plugin-helper)
