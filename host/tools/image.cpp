#include "tools/image.hpp"

#include "base/error.hpp"
#include "base/install_tree.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "tools/image_limits.hpp"
#include "tools/input_file.hpp"

namespace piso {
namespace {

/// Empty if the file can be sent as it is.
std::string fitted_image(const Path& path) {
  const Path helper = InstallTree::of_this_program().helper("piso-fit-image");
  Captured run = run_process({.argv = {helper, path}}, {.timeout = Millis(60'000)});
  if (run.exit_code != 0) {
    throw Error("cannot use the image {}: {}", path.native(),
                run.err.empty() ? "it is damaged" : one_line(run.err, 200));
  }
  return std::move(run.out);
}

}  // namespace

std::string_view image_type(std::string_view head) {
  using namespace std::string_view_literals;
  const auto has = [&](std::size_t at, std::string_view mark) {
    return head.size() > at && head.substr(at).starts_with(mark);
  };
  if (has(0, "\x89PNG\r\n\x1A\n")) return "image/png";
  if (has(0, "\xFF\xD8\xFF")) return "image/jpeg";
  if (has(0, "GIF87a") || has(0, "GIF89a")) return "image/gif";
  if (has(0, "RIFF") && has(8, "WEBP")) return "image/webp";
  if (has(0, "BM") && has(15, "\0\0\0"sv)) return "image/bmp";
  return {};
}

Image load_image(const Path& path) {
  const bool can_decode = image_type(InputFile(path).head()) != "image/webp";
  std::string bytes = can_decode ? fitted_image(path) : "";
  if (bytes.empty()) bytes = read_file(path, kMaxImageBytes);
  return {.base64 = base64_encode(bytes), .mime_type = std::string(image_type(bytes))};
}

}  // namespace piso
