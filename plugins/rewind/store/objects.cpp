#include "store/objects.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <piso/json.hpp>
#include <piso/text.hpp>

namespace rewinding {
namespace {

using piso::sdk::Error;

constexpr std::size_t kHexDigits = 2 * sizeof(ObjectId);
constexpr std::size_t kModeDigits = 6;

void check(int status) {
  if (status >= 0) return;
  const git_error* error = git_error_last();
  throw Error(fmt::format("the store of records failed: {}", error != nullptr ? error->message : "no cause is known"));
}

git_oid to_git(const ObjectId& id) {
  git_oid oid{};
  std::ranges::copy(id, oid.id);
  return oid;
}

ObjectId from_git(const git_oid& oid) {
  ObjectId id;
  std::copy_n(oid.id, id.size(), id.begin());
  return id;
}

}  // namespace

std::string to_hex(const ObjectId& id) {
  std::string hex(kHexDigits, '0');
  const git_oid oid = to_git(id);
  git_oid_fmt(hex.data(), &oid);
  return hex;
}

ObjectId id_from_hex(std::string_view hex) {
  git_oid oid{};
  if (hex.size() != kHexDigits || git_oid_fromstrn(&oid, hex.data(), hex.size()) != 0) {
    throw Error(fmt::format("\"{}\" is not the id of a record", piso::sdk::one_line(hex, kHexDigits)));
  }
  return from_git(oid);
}

const Entry* find_entry(const Listing& listing, const std::string& name) {
  const auto entry = std::ranges::lower_bound(listing, name, {}, &Entry::name);
  return entry != listing.end() && entry->name == name ? &*entry : nullptr;
}

Objects::Objects(const Path& folder) : folder_(folder) {
  if (!fs::exists(folder / "HEAD")) {
    git_repository* made = nullptr;
    check(git_repository_init(&made, folder.c_str(), 1));
    git_repository_free(made);
  }
  git_odb* database = nullptr;
  check(git_odb_open(&database, (folder / "objects").c_str()));
  database_.reset(database);
}

ObjectId Objects::write(std::string_view bytes) {
  git_oid oid{};
  check(git_odb_write(&oid, database_.get(), bytes.data(), bytes.size(), GIT_OBJECT_BLOB));
  return from_git(oid);
}

/// Each entry is its mode in six octal digits, its id, its name and a zero byte.
ObjectId Objects::write(const Listing& listing) {
  std::string bytes;
  for (const Entry& entry : listing)
    bytes += fmt::format("{:06o}{}{}{}", entry.mode, to_hex(entry.id), entry.name, '\0');
  return write(bytes);
}

std::string Objects::read(const ObjectId& id) const {
  const git_oid oid = to_git(id);
  git_odb_object* found = nullptr;
  check(git_odb_read(&found, database_.get(), &oid));
  const std::unique_ptr<git_odb_object, Releases<git_odb_object_free>> object(found);
  return {static_cast<const char*>(git_odb_object_data(found)), git_odb_object_size(found)};
}

Listing Objects::read_listing(const ObjectId& id) const {
  Listing listing;
  const std::string bytes = read(id);
  for (const std::string_view text : piso::sdk::split(bytes, '\0')) {
    if (text.size() <= kModeDigits + kHexDigits) continue;
    Entry entry{.name = std::string(text.substr(kModeDigits + kHexDigits)),
                .id = id_from_hex(text.substr(kModeDigits, kHexDigits))};
    std::from_chars(text.data(), text.data() + kModeDigits, entry.mode, 8);
    listing.push_back(std::move(entry));
  }
  return listing;
}

std::uint64_t Objects::size_on_disk(const ObjectId& id) const {
  std::error_code missing;
  const std::uint64_t size = fs::file_size(folder_ / "objects" / to_hex(id).insert(2, "/"), missing);
  return missing ? 0 : size;
}

std::uint64_t Objects::collect(const ObjectId& record, const std::set<ObjectId>& known,
                               std::set<ObjectId>& added) const {
  const auto is_new = [&](const ObjectId& id) { return !known.contains(id) && added.insert(id).second; };
  if (!is_new(record)) return 0;
  std::uint64_t size = size_on_disk(record);
  for (const Entry& entry : read_listing(record)) {
    if (entry.is_folder()) {
      size += collect(entry.id, known, added);
    } else if (!entry.is_left_out() && is_new(entry.id)) {
      size += size_on_disk(entry.id);
    }
  }
  return size;
}

void Objects::remove_all_but(const std::set<ObjectId>& kept) {
  std::vector<Path> unused;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder_ / "objects")) {
    const std::string hex = file.path().parent_path().filename().native() + file.path().filename().native();
    if (hex.size() == kHexDigits && !kept.contains(id_from_hex(hex))) unused.push_back(file.path());
  }
  for (const Path& file : unused) fs::remove(file);
}

}  // namespace rewinding
