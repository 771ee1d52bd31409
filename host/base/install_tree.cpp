#include "base/install_tree.hpp"

namespace piso {

std::string_view version() { return PISO_VERSION; }

InstallTree InstallTree::of_this_program() { return {fs::read_symlink("/proc/self/exe").parent_path().parent_path()}; }

}  // namespace piso
