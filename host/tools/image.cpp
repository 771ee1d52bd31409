#include "tools/image.hpp"

#include <utility>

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

/// piso cannot scale a WebP, so it reads the size from the header, which has one of three forms.
void check_webp_size(const Path& path, std::string_view bytes) {
  constexpr std::size_t kHeaderBytes = 30;
  const std::string_view form = bytes.size() >= kHeaderBytes ? bytes.substr(12, 4) : "";
  const auto number = [bytes](std::size_t first_bit, std::size_t bits) {
    int value = 0;
    for (std::size_t bit = first_bit + bits; bit-- > first_bit;) value = value << 1 | (bytes[bit / 8] >> bit % 8 & 1);
    return value;
  };
  std::pair<int, int> size;
  if (form == "VP8X") size = {number(24 * 8, 24) + 1, number(27 * 8, 24) + 1};
  if (form == "VP8 ") size = {number(26 * 8, 14), number(28 * 8, 14)};
  if (form == "VP8L") size = {number(21 * 8, 14) + 1, number(21 * 8 + 14, 14) + 1};
  const auto [width, height] = size;
  if (width == 0 || height == 0) throw Error("cannot use the image {}: it is damaged", path.native());
  if (width > kMaxImageSide || height > kMaxImageSide) {
    throw Error(
        "cannot use the image {}: it is a WebP of {}x{} pixels, and only one of up to {} a side can be sent; convert "
        "it to PNG",
        path.native(), width, height, kMaxImageSide);
  }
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
  if (!can_decode) check_webp_size(path, bytes);
  return {.base64 = base64_encode(bytes), .mime_type = std::string(image_type(bytes))};
}

}  // namespace piso
