#include "config/text_file.hpp"

#include <cstdint>

#include <iconv.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"

namespace piso {
namespace {

/// Told by the BOM, or by the zero byte beside a first character that is ASCII. Null for 8-bit text.
const char* wide_encoding_of(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE") || (bytes.size() > 1 && bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || (bytes.size() > 1 && bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

std::string convert_to_utf8(std::string bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw_errno("cannot convert from {}", encoding);
  const ScopeExit close_converter([&] { iconv_close(converter); });

  std::string text(2 * bytes.size(), '\0');
  char* input = bytes.data();
  char* output = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &input, &unread, &output, &room);
  if (unread > 0) throw Error("invalid {} at byte {}; save it as UTF-8", encoding, bytes.size() - unread);
  text.resize(text.size() - room);
  return text;
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  std::string text(bytes);
  if (const char* encoding = wide_encoding_of(bytes)) text = convert_to_utf8(std::move(text), encoding);
  return with_line_feeds(without_bom(text));
}

std::optional<std::string> read_text_file(const Path& path) {
  const auto bytes = read_file_if_exists(path, kMaxConfigFileBytes);
  if (!bytes) return std::nullopt;
  try {
    return decode_text(*bytes);
  } catch (const Error& error) {
    throw Error("{}: {}", path.native(), error.what());
  }
}

std::optional<std::string> read_markdown_file(const Path& path, const Warn& warn) {
  try {
    auto text = read_text_file(path);
    if (!text || is_valid_utf8(*text)) return text;
    warn(path.native() + ": some characters are unreadable; save it as UTF-8");
    return sanitize_utf8(*text);
  } catch (const Error& error) {
    warn(error.what());
    return std::nullopt;
  }
}

}  // namespace piso
