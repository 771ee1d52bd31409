#pragma once

#include "base/files.hpp"

namespace piso {

/// `path`, with each name that does not exist replaced by the only one beside it that looks the same. A model cannot
/// tell a narrow space from a plain one, a curly quote from a straight one, or one Unicode form of `é` from the other.
Path with_similar_names(const Path& path);

}  // namespace piso
