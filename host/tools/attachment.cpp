#include "tools/attachment.hpp"

#include "tools/image.hpp"
#include "tools/input_file.hpp"

namespace piso {

std::variant<std::string, Image> load_attachment(const Path& path) {
  const InputFile file(path);
  if (!image_type(file.head()).empty()) return load_image(path);
  file.require_text();
  const std::string bytes = read_file(path, kMaxTextBytes);
  return readable_text(bytes, detect_encoding(bytes));
}

}  // namespace piso
