#pragma once

#include <string>
#include <variant>

#include "base/files.hpp"
#include "base/warn.hpp"
#include "core/message.hpp"

namespace piso {

/// A file named with `@` in a prompt: all its text, or an image. Throws an Error for anything else.
std::variant<std::string, Image> load_attachment(const Path& path, const Warn& warn);

}  // namespace piso
