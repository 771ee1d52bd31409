// piso-fit-image FILE: checks an image and, if providers would refuse it as it is, prints a PNG or JPEG that they take.
// It is a program of its own so that decoding a hostile or huge file cannot harm the session.

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_GIF
#define STBI_ONLY_BMP
#define STBI_NO_LINEAR
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>

#include "tools/image_limits.hpp"

namespace {

constexpr long kMaxPixels = 100'000'000;
constexpr int kJpegQuality = 85;

struct Bitmap {
  int width = 0;
  int height = 0;
  int channels = 0;
  std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels{nullptr, stbi_image_free};
};

/// As a PNG, which keeps text sharp, or as a JPEG where that would be too large.
std::string encode(const Bitmap& source, int longest_side) {
  const auto scaled = [&](long side) {
    return std::max(1, static_cast<int>(side * longest_side / std::max(source.width, source.height)));
  };
  const int width = scaled(source.width);
  const int height = scaled(source.height);
  std::vector<stbi_uc> pixels(static_cast<std::size_t>(width) * height * source.channels);
  stbir_resize_uint8(source.pixels.get(), source.width, source.height, 0, pixels.data(), width, height, 0,
                     source.channels);

  std::string file;
  const auto append = [](void* out, void* data, int size) {
    static_cast<std::string*>(out)->append(static_cast<char*>(data), size);
  };
  stbi_write_png_to_func(append, &file, width, height, source.channels, pixels.data(), 0);
  if (file.size() <= piso::kMaxImageBytes) return file;
  file.clear();
  stbi_write_jpg_to_func(append, &file, width, height, source.channels, pixels.data(), kJpegQuality);
  return file;
}

int fail(const char* reason) {
  std::fputs(reason, stderr);
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return fail("piso-fit-image is started by piso, not by hand\n");
  const char* path = argv[1];
  Bitmap image;
  if (stbi_info(path, &image.width, &image.height, nullptr) != 0 && long{image.width} * image.height > kMaxPixels) {
    return fail("it has over 100 million pixels");
  }
  image.pixels.reset(stbi_load(path, &image.width, &image.height, &image.channels, 0));
  if (!image.pixels) return fail("it is damaged");

  int side = std::max(image.width, image.height);
  const bool is_bmp = std::ifstream(path).get() == 'B';
  if (!is_bmp && side <= piso::kMaxImageSide && std::filesystem::file_size(path) <= piso::kMaxImageBytes) return 0;

  side = std::min(side, piso::kMaxImageSide);
  std::string file = encode(image, side);
  while (file.size() > piso::kMaxImageBytes) {
    side = side * 3 / 4;
    file = encode(image, side);
  }
  return std::fwrite(file.data(), 1, file.size(), stdout) == file.size() ? 0 : 1;
}
