#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "store/objects.hpp"

namespace rewinding {

struct Omission {
  std::string path;
  std::string reason;
  bool is_worth_retrying = false;
};

struct Record {
  ObjectId id{};
  std::vector<Omission> omissions{};  ///< Not what git ignores, which is left out as a matter of course.
  std::uint64_t bytes_read = 0;
};

struct RecordOptions {
  Path project;
  std::vector<Path> excluded;  ///< piso's own data, which may lie in the project.
  std::uint64_t max_file_bytes = 0;
  std::uint64_t max_total_bytes = 0;
  /// A record that is about to be restored. Every path in it is recorded, even one that is now ignored or too large.
  std::optional<ObjectId> target{};
  std::stop_token stop{};
};

Record record_files(Objects& objects, const RecordOptions& options);

}  // namespace rewinding
