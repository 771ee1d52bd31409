#include "config/text_file.hpp"

#include <piso/encoding.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace piso {
namespace {

std::optional<sdk::Decoded> decode_file(const Path& path) {
  const auto bytes = read_file_if_exists(path, kMaxConfigFileBytes);
  if (!bytes) return std::nullopt;
  sdk::Decoded decoded = sdk::decode_text(*bytes);
  if (!decoded.is_text) throw Error("{}: {}", path.native(), decoded.fault);
  return decoded;
}

}  // namespace

std::optional<std::string> read_text_file(const Path& path) {
  const auto decoded = decode_file(path);
  return decoded ? std::optional(with_line_feeds(decoded->text)) : std::nullopt;
}

std::optional<std::string> read_markdown_file(const Path& path, const Warn& warn) {
  try {
    const auto decoded = decode_file(path);
    if (!decoded) return std::nullopt;
    if (decoded->fault.empty()) return with_line_feeds(decoded->text);
    warn(fmt::format("{}: {}, so some characters are unreadable; save it as UTF-8", path.native(), decoded->fault));
    return with_line_feeds(sanitize_utf8(decoded->text));
  } catch (const Error& error) {
    warn(error.what());
    return std::nullopt;
  }
}

}  // namespace piso
