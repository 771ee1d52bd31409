#include "store/store.hpp"

#include <map>

#include "support/property.hpp"
#include "support/temp_dir.hpp"

namespace {

using namespace rewinding;

/// Each path with its type, permissions and content, as read without the code under test.
std::map<std::string, std::string> tree_of(const TempDir& project) {
  std::map<std::string, std::string> tree;
  for (const auto& entry : fs::recursive_directory_iterator(project.path())) {
    const fs::file_status status = entry.symlink_status();
    const std::string content = entry.is_symlink()     ? "link to " + fs::read_symlink(entry).string()
                                : entry.is_directory() ? "folder"
                                                       : "file " + project.read(entry.path());
    tree[entry.path().lexically_relative(project.path())] =
        std::to_string(static_cast<int>(status.permissions())) + ' ' + content;
  }
  return tree;
}

template <typename Item>
Item any_of(const std::vector<Item>& items) {
  return *rc::gen::resize(100, rc::gen::elementOf(items));
}

/// Whatever stands in the way of its folders is replaced by them.
Path any_path(const TempDir& project) {
  const Path relative = any_of<std::string>({"a", "b", "a/a", "a/b c", "b/\xff\n", "a/a/-deep", "b/a/b"});
  Path folder = project.path();
  for (const Path& part : relative.parent_path()) {
    folder /= part;
    if (!fs::is_directory(fs::symlink_status(folder))) fs::remove(folder);
    fs::create_directory(folder);
  }
  return project / relative;
}

void make_any_change(const TempDir& project) {
  const Path path = any_path(project);
  const int kind = any_of<int>({0, 1, 2, 3, 4, 5, 6});
  std::error_code impossible;
  if (kind == 0) {
    fs::rename(path, project / any_of<std::string>({"a", "b", "c"}), impossible);
  } else if (kind == 1 && !fs::is_symlink(path)) {
    const int permissions = fs::is_directory(path) ? any_of<int>({0700, 0755}) : any_of<int>({0400, 0600, 0664, 0755});
    fs::permissions(path, static_cast<fs::perms>(permissions), impossible);
  } else {
    fs::remove_all(path);
    if (kind == 2) fs::create_directory(path);
    if (kind == 3) fs::create_symlink(any_of<std::string>({"a", "b", "nowhere"}), path);
    if (kind >= 5) project.write(path, any_of<std::string>({"", "one\r\n", "two\r\n", std::string("\0\1", 2)}));
  }
}

StoreOptions options_for(const TempDir& agent_dir, const TempDir& project) {
  return {agent_dir.path(), project.path(), 1 << 20, 1 << 20, std::chrono::days(30)};
}

std::string noise(std::size_t size, std::uint64_t seed) {
  std::string bytes;
  while (bytes.size() < size) bytes += static_cast<char>((seed = seed * 6364136223846793005 + 1) >> 56);
  return bytes;
}

}  // namespace

TEST_CASE("after any changes, a rewind gives the tree that was recorded, and an undo the one before it") {
  const TempDir agent_dir;
  const TempDir project;
  Store store(options_for(agent_dir, project), {});
  check_property(
      [&] {
        std::vector<std::pair<ObjectId, std::map<std::string, std::string>>> states;
        for (int round = 0; round < 4; ++round) {
          states.emplace_back(store.record().id, tree_of(project));
          for (int change = any_of<int>({1, 2, 6}); change > 0; --change) make_any_change(project);
        }
        const auto latest = tree_of(project);
        const auto& [record, tree] = states[any_of<std::size_t>({0, 1, 2, 3})];
        RC_ASSERT(store.begin(Store::Move::Rewind, {record}, {}).failures.empty());
        RC_ASSERT(tree_of(project) == tree);
        store.begin(Store::Move::Undo, Point(store.history().before_rewinds.back()), {});
        store.finish();
        RC_ASSERT(tree_of(project) == latest);
      },
      60);
}

TEST_CASE("a file that is saved between the record and the restoration stays") {
  const TempDir agent_dir;
  const TempDir project;
  Objects objects(agent_dir / "store");
  const auto record = [&] { return record_files(objects, {project.path(), {}, 100, 100}).id; };
  const ObjectId empty = record();
  project.write("a", "recorded");
  const auto differences = compare_records(objects, record(), empty);
  project.write("a", "saved since");
  CHECK(apply_differences(objects, project.path(), differences).size() == 1);
  CHECK(project.read("a") == "saved since");
}

TEST_CASE("a store that outgrows its limit drops its oldest records and keeps the others whole") {
  const TempDir agent_dir;
  const TempDir project;
  Store store(options_for(agent_dir, project), {});
  std::vector<ObjectId> records;
  for (std::uint64_t version = 0; version < 8; ++version) {
    project.write("data", noise(300'000, version));
    records.push_back(store.record().id);
  }
  std::uintmax_t size = 0;
  for (const auto& file : fs::recursive_directory_iterator(agent_dir.path()))
    size += file.is_regular_file() ? file.file_size() : 0;
  CHECK(size < 1 << 20);
  CHECK_THROWS_WITH(store.begin(Store::Move::Rewind, {records[0]}, {}), "the record of those files has been pruned");
  store.begin(Store::Move::Rewind, {records[6]}, {});
  CHECK(project.read("data") == noise(300'000, 6));
}
