// The file has the fields as they lie in memory, and a hash of them at its end. It never leaves this machine.
#include "store/scan_cache.hpp"

#include <cstring>

namespace rewinding {
namespace {

constexpr std::string_view kFormat = "piso rewind cache 1\n";

void put(std::string& bytes, const auto&... values) {
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

void take(std::string_view& bytes, auto&... values) {
  ((std::memcpy(&values, bytes.data(), sizeof values), bytes.remove_prefix(sizeof values)), ...);
}

void put_name(std::string& bytes, const std::string& name) { bytes.append(name.c_str(), name.size() + 1); }

std::string take_name(std::string_view& bytes) {
  std::string name(bytes.substr(0, bytes.find('\0')));
  bytes.remove_prefix(name.size() + 1);
  return name;
}

std::string checksum_of(std::string_view bytes) {
  std::string checksum;
  put(checksum, Stamp{std::hash<std::string_view>()(bytes)});
  return checksum;
}

}  // namespace

ScanCache read_scan_cache(const Path& file) {
  const std::string content = read_file(file).value_or("");
  std::string_view bytes = std::string_view(content).substr(0, content.size() - sizeof(Stamp));
  if (!bytes.starts_with(kFormat) || !content.ends_with(checksum_of(bytes))) return {};
  bytes.remove_prefix(kFormat.size());

  ScanCache cache;
  while (!bytes.empty()) {
    FolderFindings& folder = cache[take_name(bytes)];
    std::size_t count = 0;
    take(bytes, folder.rules_stamp, folder.index_stamp, folder.listing, count);
    folder.findings.resize(count);
    for (auto& [entry, stamp, is_folder, matches_a_rule, is_tracked] : folder.findings) {
      entry.name = take_name(bytes);
      take(bytes, entry.mode, entry.id, stamp, is_folder, matches_a_rule, is_tracked);
    }
  }
  return cache;
}

void write_scan_cache(const Path& file, const ScanCache& cache) {
  std::string bytes(kFormat);
  for (const auto& [path, folder] : cache) {
    put_name(bytes, path);
    put(bytes, folder.rules_stamp, folder.index_stamp, folder.listing, folder.findings.size());
    for (const auto& [entry, stamp, is_folder, matches_a_rule, is_tracked] : folder.findings) {
      put_name(bytes, entry.name);
      put(bytes, entry.mode, entry.id, stamp, is_folder, matches_a_rule, is_tracked);
    }
  }
  replace_file(file, bytes += checksum_of(bytes), 0600);
}

}  // namespace rewinding
