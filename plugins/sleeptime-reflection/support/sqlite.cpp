#include "support/sqlite.hpp"

#include <fstream>

#include <sqlite3.h>

#include "support/lazy_library.hpp"

#define SQLITE(name) LAZY_FUNCTION(sqlite_library, sqlite3_##name)

namespace sleeptime {
namespace {

void* sqlite_library() {
  static void* const library = open_library("libsqlite3.so.0");
  return library;
}

}  // namespace

Database Database::open(const Path& file) {
  touch(file);  // Private to the user, which SQLite would not make it.
  return {file.c_str(), SQLITE_OPEN_READWRITE};
}

Database Database::in_memory() { return {":memory:", SQLITE_OPEN_READWRITE}; }

Database Database::copy_in_memory(const Path& file) {
  Database copy = in_memory();
  if (!std::ifstream(file)) return copy;
  const Database source(file.c_str(), SQLITE_OPEN_READONLY);
  if (sqlite3_backup* backup = SQLITE(backup_init)(copy.connection_.get(), "main", source.connection_.get(), "main")) {
    SQLITE(backup_step)(backup, -1);
    SQLITE(backup_finish)(backup);  // It undoes a copy that has failed.
  }
  return copy;
}

Database::Database(const char* name, int flags) {
  sqlite3* connection = nullptr;
  const int code = SQLITE(open_v2)(name, &connection, flags, nullptr);
  connection_.reset(connection, SQLITE(close));
  check(code);
  SQLITE(busy_timeout)(connection, 60'000);
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  const std::string message = fmt::format("the search index: {}", SQLITE(errmsg)(connection_.get()));
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) throw DamagedDatabase(message);
  throw DatabaseError(message);
}

sqlite3_stmt* Database::prepared(const std::string& sql) {
  std::shared_ptr<sqlite3_stmt>& kept = statements_[sql];
  if (!kept) {
    sqlite3_stmt* statement = nullptr;
    check(SQLITE(prepare_v2)(connection_.get(), sql.c_str(), -1, &statement, nullptr));
    kept.reset(statement, SQLITE(finalize));
  }
  return kept.get();
}

std::vector<Strings> Database::run(const std::string& sql, const std::vector<Value>& values) {
  std::vector<Strings> rows;
  for_each_row(sql, values, [&](const Strings& row) {
    rows.push_back(row);
    return true;
  });
  return rows;
}

void Database::for_each_row(const std::string& sql, const std::vector<Value>& values,
                            const std::function<bool(const Strings&)>& visit) {
  sqlite3_stmt* const statement = prepared(sql);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> reset_at_end(statement, SQLITE(reset));
  int place = 0;
  for (const Value& value : values) {
    ++place;
    const auto* text = std::get_if<std::string>(&value);
    check(text != nullptr ? SQLITE(bind_text)(statement, place, text->data(), static_cast<int>(text->size()), nullptr)
                          : SQLITE(bind_int64)(statement, place, std::get<std::int64_t>(value)));
  }
  Strings row;
  int code = SQLITE(step)(statement);
  for (; code == SQLITE_ROW; code = SQLITE(step)(statement)) {
    row.clear();
    for (int column = 0; column < SQLITE(column_count)(statement); ++column) {
      const unsigned char* text = SQLITE(column_text)(statement, column);
      row.emplace_back(text != nullptr ? reinterpret_cast<const char*>(text) : "");
    }
    if (!visit(row)) return;
  }
  check(code);
}

}  // namespace sleeptime
