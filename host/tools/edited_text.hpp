#pragma once

#include <string>
#include <vector>

#include "tools/replacement.hpp"

namespace piso {

struct EditedText {
  std::string before;  ///< As UTF-8, like `after`.
  std::string after;
  std::string bytes;  ///< The new content of the file, in its own encoding.
};

/// Changes no byte outside the replaced text, or throws an Error that says why it cannot. An empty `encoding` is the
/// one that the byte order mark names, else UTF-8.
EditedText edit_text(const std::string& bytes, const std::string& encoding,
                     const std::vector<Replacement>& replacements);

}  // namespace piso
