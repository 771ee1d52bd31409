#include "base/ids.hpp"

#include <sys/random.h>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace piso {

std::string random_hex(std::size_t digits) {
  std::string hex(digits, '\0');
  if (getrandom(hex.data(), digits, 0) != static_cast<ssize_t>(digits)) throw_errno("cannot get random bytes");
  for (char& digit : hex) digit = "0123456789abcdef"[digit & 15];
  return hex;
}

std::string new_uuid() {
  const std::int64_t time = now_ms();
  const std::string random = random_hex(19);
  return fmt::format("{:08x}-{:04x}-7{}-{}{}-{}", time >> 16, time & 0xFFFF, random.substr(0, 3), "89ab"[random[3] & 3],
                     random.substr(4, 3), random.substr(7));
}

Digest& Digest::add(std::string_view bytes) {
  for (const char byte : bytes) state_ = (state_ ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return *this;
}

std::string Digest::hex() const { return fmt::format("{:016x}", state_); }

}  // namespace piso
