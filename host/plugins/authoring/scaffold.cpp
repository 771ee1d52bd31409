#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/text.hpp"
#include "plugins/authoring/management.hpp"

namespace piso {
namespace {

constexpr std::string_view kPluginTemplate =
#include "embedded/plugin.cpp.in.inc"
    ;
constexpr std::string_view kTestTemplate =
#include "embedded/test.cpp.in.inc"
    ;
constexpr std::string_view kCMakeTemplate =
#include "embedded/CMakeLists.txt.in.inc"
    ;

constexpr std::string_view kReadmeTemplate =
#include "embedded/README.md.in.inc"
    ;

/// It names a file, a CMake target and a tool.
void check_plugin_name(const std::string& name) {
  if (!is_plain_identifier(name) || name.front() == '-') {
    throw Error("\"{}\" cannot name a plugin: use up to 64 letters, digits, - and _", name);
  }
}

}  // namespace

std::string scaffold_plugin(const Runtime& runtime, const std::string& name) {
  check_plugin_name(name);
  const Path folder = runtime.workspace().cwd / name;
  if (fs::exists(fs::symlink_status(folder))) throw Error("{} exists already", folder.string());
  const auto fill_in = [&](const std::string& file, std::string_view text) {
    write_file_atomically(folder / file,
                          replace_all(replace_all(text, "@NAME@", name), "@PREFIX@", runtime.tree().prefix.string()));
  };
  fill_in(name + ".cpp", kPluginTemplate);
  fill_in(name + "_test.cpp", kTestTemplate);
  fill_in("CMakeLists.txt", kCMakeTemplate);
  fill_in("README.md", kReadmeTemplate);
  fill_in(".gitignore", "/build/\n/local.cmake\n");
  fill_in("local.cmake", "if(NOT piso_DIR)\n  set(piso_DIR [[@PREFIX@/lib/cmake/piso]])\nendif()\n");
  return fmt::format(
      "Made {0}/ with {0}.cpp, a test, a CMakeLists.txt and a README.\n"
      "  Try it:      piso -e {0}/{0}.cpp\n"
      "  Install it:  piso install {0}\n",
      name);
}

}  // namespace piso
