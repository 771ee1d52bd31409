// SQLite, loaded at its first use.
#pragma once

#include <cstdint>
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

class DamagedDatabase : public piso::sdk::Error {
  using Error::Error;
};

class Database {
 public:
  using Value = std::variant<std::int64_t, std::string>;

  explicit Database(const Path& file);

  /// One statement, with a value for each `?`. Returns its rows.
  std::vector<Strings> run(const std::string& sql, const std::vector<Value>& values = {});

 private:
  void check(int code) const;
  sqlite3_stmt* prepared(const std::string& sql);

  std::shared_ptr<sqlite3> connection_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>> statements_;
};

}  // namespace sleeptime
