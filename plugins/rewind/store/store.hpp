#pragma once

#include <chrono>

#include "store/history.hpp"
#include "store/restorer.hpp"

namespace rewinding {

struct StoreOptions {
  Path agent_dir;
  Path project;
  std::uint64_t max_file_bytes = 0;
  std::uint64_t max_store_bytes = 0;
  std::chrono::days keep{};
  Path session_file{};  ///< Neither it nor its folder is recorded.

  /// Where this project's store is.
  Path folder() const;
  Path history_file() const { return folder() / "history.json"; }
};

struct Restoration {
  std::vector<Difference> differences;
  std::vector<Omission> failures;
};

/// The records of one project. While it exists, no other piso can open the same store.
class Store {
 public:
  Store(StoreOptions options, std::stop_token stop);

  const History& history() const { return history_; }

  /// Records the files as they are, and prunes old records if it is time.
  Record record();
  std::vector<Difference> compare(const ObjectId& from, const ObjectId& to) const;

  enum class Move { Rewind, Undo, Redo, Finish };
  /// Records the present files and notes the way back, both durably, and then restores the target's files.
  /// `present` says where the conversation is. The move counts as unfinished until `finish`.
  Restoration begin(Move move, const Point& target, Point present);
  void finish();

 private:
  Record add_record(const std::optional<ObjectId>& target);
  void prune(const ObjectId& newest);
  void remove_abandoned_stores() const;
  void save() const;

  StoreOptions options_;
  std::stop_token stop_;
  Descriptor lock_;
  Objects objects_;
  History history_;
};

}  // namespace rewinding
