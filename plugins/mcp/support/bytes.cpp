#include "mcp/support/bytes.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

#include <nettle/base16.h>
#include <nettle/base64.h>
#include <nettle/sha2.h>

namespace mcp {
namespace {

const std::uint8_t* unsigned_bytes(std::string_view text) { return reinterpret_cast<const std::uint8_t*>(text.data()); }

}  // namespace

std::string sha256_hex(std::string_view bytes) {
  sha256_ctx hash;
  std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
  sha256_init(&hash);
  sha256_update(&hash, bytes.size(), unsigned_bytes(bytes));
  sha256_digest(&hash, digest.size(), digest.data());
  std::string hex(BASE16_ENCODE_LENGTH(digest.size()), '\0');
  base16_encode_update(hex.data(), digest.size(), digest.data());
  return hex;
}

std::string to_base64(std::string_view bytes) {
  std::string text(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
  base64_encode_raw(text.data(), bytes.size(), unsigned_bytes(bytes));
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  base64_decode_ctx decoder;
  base64_decode_init(&decoder);
  std::size_t size = BASE64_DECODE_LENGTH(text.size());
  std::string bytes(size, '\0');
  auto* const output = reinterpret_cast<std::uint8_t*>(bytes.data());
  if (base64_decode_update(&decoder, &size, output, text.size(), text.data()) == 0) return std::nullopt;
  bytes.resize(size);
  return bytes;
}

bool is_made_of(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || others.find(c) != others.npos;
  });
}

}  // namespace mcp
