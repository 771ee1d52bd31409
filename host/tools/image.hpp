#pragma once

#include <cstddef>
#include <string_view>

#include "base/files.hpp"
#include "core/message.hpp"

namespace piso {

/// The MIME type of an image that starts with `head`; empty if it is no PNG, JPEG, GIF, WebP or BMP.
std::string_view image_type(std::string_view head);

/// The image in a format and size that every provider takes. Throws an Error if it is damaged or cannot be made to fit.
Image load_image(const Path& path);

}  // namespace piso
