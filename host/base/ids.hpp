#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace piso {

std::string random_hex(std::size_t digits);

/// A UUID that sorts by its time of creation (version 7).
std::string new_uuid();

/// A 64-bit digest (FNV-1a) that is the same in every release. It tells changes apart; it does not resist an attacker.
class Digest {
 public:
  Digest& add(std::string_view bytes);
  std::string hex() const;

 private:
  std::uint64_t state_ = 0xcbf29ce484222325;
};

}  // namespace piso
