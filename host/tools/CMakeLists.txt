# PCRE2 is linked statically where it can be: only grep needs it, and each shared library costs start-up time.
find_library(PISO_PCRE2 NAMES libpcre2-8.a pcre2-8 REQUIRED)
find_path(PISO_STB stb/stb_image.h REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

piso_layer(tools piso_core)
piso_optimise(piso_tools)
target_link_libraries(piso_tools PRIVATE "${PISO_PCRE2}" PkgConfig::utf8proc)

# A command may have to wait for it to start, so it loads no library if the system has a static libc.
piso_program(piso-supervise ${PISO_LIBDIR} supervisor/main.cpp)
target_sources(piso-supervise PRIVATE supervisor/landlock.cpp supervisor/process_tree.cpp)
target_include_directories(piso-supervise PRIVATE "${PROJECT_SOURCE_DIR}/host")
find_library(PISO_STATIC_LIBC libc.a)
if(PISO_STATIC_LIBC AND NOT PISO_SANITIZE)
  target_link_options(piso-supervise PRIVATE -static)
endif()

piso_program(piso-fit-image ${PISO_LIBDIR} fit_image_main.cpp)
piso_optimise(piso-fit-image)
target_include_directories(piso-fit-image SYSTEM PRIVATE "${PISO_STB}")
target_include_directories(piso-fit-image PRIVATE "${PROJECT_SOURCE_DIR}/host")

add_dependencies(piso_tools piso-supervise piso-fit-image)
