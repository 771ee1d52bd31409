#include "tools/attachment.hpp"

#include <piso/encoding.hpp>

#include "tools/image.hpp"
#include "tools/input_file.hpp"

namespace piso {

std::variant<std::string, Image> load_attachment(const Path& path, const Warn& warn) {
  const InputFile file(path);
  if (!image_type(file.head()).empty()) return load_image(path);
  file.require_text();
  const sdk::Decoded decoded = sdk::decode_text(read_file(path, kMaxTextBytes));
  if (!decoded.fault.empty()) warn(path.native() + ": " + decoded.fault);
  return readable_text(decoded.text);
}

}  // namespace piso
