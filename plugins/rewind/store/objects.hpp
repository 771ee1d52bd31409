// A record is a tree of git blobs: one for each file's content, and one that lists each folder. The listings are not
// git's own trees, which know neither empty folders, nor permissions such as 0600, nor that a name was left out.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <git2.h>
#include <sys/stat.h>

#include "store/files.hpp"

namespace rewinding {

using ObjectId = std::array<unsigned char, 20>;

std::string to_hex(const ObjectId& id);
/// Throws unless it is 40 hex digits.
ObjectId id_from_hex(std::string_view hex);

struct Entry {
  std::string name;
  mode_t mode = 0;  ///< As in stat(2). 0 means that something of this name was there, but was not recorded.
  ObjectId id{};    ///< Of the file's content, the link's target or the folder's listing.

  bool is_left_out() const { return mode == 0; }
  bool is_folder() const { return S_ISDIR(mode); }
  bool operator==(const Entry&) const = default;
};

/// Sorted by name.
using Listing = std::vector<Entry>;

/// Null if there is none.
const Entry* find_entry(const Listing& listing, const std::string& name);

template <auto release>
struct Releases {
  void operator()(auto* handle) const { release(handle); }
};
using Repository = std::unique_ptr<git_repository, Releases<git_repository_free>>;

/// A bare git repository, which is made if need be. Failures are exceptions.
class Objects {
 public:
  explicit Objects(const Path& folder);

  const Path& folder() const { return folder_; }

  ObjectId write(std::string_view bytes);
  ObjectId write(const Listing& listing);
  std::string read(const ObjectId& id) const;
  Listing read_listing(const ObjectId& id) const;

  /// Adds what a record consists of, except for what `known` has. Returns the size on disk of what it added.
  std::uint64_t collect(const ObjectId& record, const std::set<ObjectId>& known, std::set<ObjectId>& added) const;
  void remove_all_but(const std::set<ObjectId>& kept);

 private:
  struct Library {
    Library() { git_libgit2_init(); }
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library() { git_libgit2_shutdown(); }
  };

  std::uint64_t size_on_disk(const ObjectId& id) const;

  Library library_;
  Path folder_;
  std::unique_ptr<git_odb, Releases<git_odb_free>> database_;
};

}  // namespace rewinding
