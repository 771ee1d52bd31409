# Compiler and linker settings for every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Most of the code waits for a person, a model or the disk, and -O1 compiles it a third sooner. See piso_optimise().
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD ${PISO_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)  # One unit a target, as each unit spends seconds on the same headers.

# Designated initialisers that leave fields at their defaults are the project's way to pass options.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
add_compile_options(-fno-semantic-interposition)
add_link_options(LINKER:--as-needed LINKER:--gc-sections LINKER:-O1)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports these inside libstdc++'s own string and optional code (its bugs 105329 and 80635).
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # In a unity build it takes every source file for a header.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
else()
  # Clang reports a deprecated call inside the stable_sort of libstdc++ 12.
  add_compile_options(-Wno-deprecated-declarations)
endif()
if(PISO_WERROR)
  add_compile_options(-Werror)
endif()
if(PISO_SANITIZE)
  add_compile_options(-fsanitize=${PISO_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${PISO_SANITIZE})
endif()

find_program(PISO_CCACHE ccache)
if(PISO_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these two settings, ccache keeps nothing that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros "${PISO_CCACHE}")
endif()

# The build tree has the shape of the installed one, so the program finds its parts the same way in both.
set(PISO_BINDIR bin)
set(PISO_LIBDIR lib/piso)
