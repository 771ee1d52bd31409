// SQLite, loaded at its first use.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace sleeptime {

class DatabaseError : public piso::sdk::Error {
 public:
  using Error::Error;
};

class DamagedDatabase : public DatabaseError {
 public:
  using DatabaseError::DatabaseError;
};

class Database {
 public:
  using Value = std::variant<std::int64_t, std::string>;

  /// Makes the file if it is missing.
  static Database open(const Path& file);
  static Database in_memory();
  /// For a file that may not be changed. It is empty if the file cannot be read.
  static Database copy_in_memory(const Path& file);

  /// One statement, with a value for each `?`. Returns its rows.
  std::vector<Strings> run(const std::string& sql, const std::vector<Value>& values = {});
  /// The same, a row at a time, until `visit` returns false.
  void for_each_row(const std::string& sql, const std::vector<Value>& values,
                    const std::function<bool(const Strings&)>& visit);

 private:
  Database(const char* name, int flags);

  void check(int code) const;
  sqlite3_stmt* prepared(const std::string& sql);

  std::shared_ptr<sqlite3> connection_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>> statements_;
};

}  // namespace sleeptime
