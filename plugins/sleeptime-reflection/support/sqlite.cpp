#include "support/sqlite.hpp"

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

Database::Database(const Path& file) {
  touch(file);  // Private to the user, which SQLite would not make it.
  sqlite3* connection = nullptr;
  const int code = SQLITE(open)(file.c_str(), &connection);
  connection_.reset(connection, SQLITE(close));
  check(code);
  SQLITE(busy_timeout)(connection, 60'000);
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  const std::string message = fmt::format("the search index: {}", SQLITE(errmsg)(connection_.get()));
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) throw DamagedDatabase(message);
  fail("{}", message);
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
  sqlite3_stmt* const statement = prepared(sql);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> reset_at_end(statement, SQLITE(reset));
  int place = 0;
  for (const Value& value : values) {
    const auto* text = std::get_if<std::string>(&value);
    check(text != nullptr ? SQLITE(bind_text)(statement, ++place, text->data(), static_cast<int>(text->size()), nullptr)
                          : SQLITE(bind_int64)(statement, ++place, std::get<std::int64_t>(value)));
  }
  std::vector<Strings> rows;
  int code = 0;
  while ((code = SQLITE(step)(statement)) == SQLITE_ROW) {
    Strings& row = rows.emplace_back();
    for (int column = 0; column < SQLITE(column_count)(statement); ++column) {
      const unsigned char* text = SQLITE(column_text)(statement, column);
      row.emplace_back(text != nullptr ? reinterpret_cast<const char*>(text) : "");
    }
  }
  check(code);
  return rows;
}

}  // namespace sleeptime
