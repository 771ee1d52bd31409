#include "search/index.hpp"

#include <algorithm>
#include <fstream>
#include <unordered_set>
#include <utility>

namespace sleeptime {
namespace {

constexpr const char* kSchemaVersion = "2";
/// The low bits of a message's id number those of one millisecond.
constexpr int kSerialBits = 20;
constexpr std::int64_t kLatestTime = (std::int64_t{1} << (62 - kSerialBits)) - 1;
constexpr std::size_t kMaxTrigrams = 64;

/// Tells a file that has only grown from one that was edited. It need not be the same in the next release.
std::int64_t hash_of_start(const Path& file, std::uint64_t length) {
  std::ifstream stream(file, std::ios::binary);
  std::string chunk(std::min<std::uint64_t>(length, 64 << 10), '\0');
  std::size_t hash = 0;
  while (length > 0 && stream) {
    stream.read(chunk.data(), static_cast<std::streamsize>(std::min<std::uint64_t>(length, chunk.size())));
    const std::string_view bytes(chunk.data(), static_cast<std::size_t>(stream.gcount()));
    hash = hash * 31 + std::hash<std::string_view>()(bytes);
    length -= bytes.size();
  }
  return static_cast<std::int64_t>(hash);
}

Strings trigrams_of(std::string_view word) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at <= word.size(); ++at) {
    if (character_boundary(word, at) == at) starts.push_back(at);
  }
  Strings trigrams;
  for (std::size_t first = 0; first + 3 < starts.size() && first < kMaxTrigrams; ++first) {
    trigrams.emplace_back(word.substr(starts[first], starts[first + 3] - starts[first]));
  }
  return trigrams;
}

std::string match_expression(Strings trigrams, std::string_view conjunction) {
  for (std::string& trigram : trigrams) trigram = '"' + replace_all(trigram, "\"", "\"\"") + '"';
  return '(' + join(trigrams, conjunction) + ')';
}

}  // namespace

SearchIndex::SearchIndex(const Host& host, const Agent& agent, Database database)
    : read_(session_reader(host, Detail::Words)), conversations_(agent), database_(std::move(database)) {
  database_.run("PRAGMA temp_store = MEMORY");
  database_.run("PRAGMA cache_size = -32000");
  if (database_.run("PRAGMA user_version")[0][0] != kSchemaVersion) create_tables();
}

void SearchIndex::create_tables() {
  database_.run("BEGIN IMMEDIATE");
  if (database_.run("PRAGMA user_version")[0][0] != kSchemaVersion) {  // Another process may have been quicker.
    if (!database_.run("SELECT 1 FROM sqlite_master").empty()) throw DamagedDatabase("it is of another release");
    for (const char* statement :
         {"CREATE TABLE files (conversation PRIMARY KEY, path, stamp, length, hash, position) WITHOUT ROWID",
          "CREATE TABLE messages (id INTEGER PRIMARY KEY, hash UNIQUE, role, text)",
          "CREATE TABLE occurrences (conversation, message INTEGER, PRIMARY KEY (message, conversation)) WITHOUT ROWID",
          "CREATE INDEX by_conversation ON occurrences (conversation)",
          ("CREATE VIRTUAL TABLE words USING fts5(text, content='', detail=none, columnsize=0, "
           "tokenize='trigram case_sensitive 1')"),
          "CREATE VIRTUAL TABLE trigrams USING fts5vocab(words, row)"}) {
      database_.run(statement);
    }
    database_.run(fmt::format("PRAGMA user_version = {}", kSchemaVersion));
  }
  database_.run("COMMIT");
}

Strings SearchIndex::changed_conversations() {
  const Strings keys = conversations_.all_keys();
  std::unordered_set<std::string_view> unseen(keys.begin(), keys.end());
  Strings changed;
  database_.for_each_row("SELECT conversation, path, stamp FROM files", {}, [&](const Strings& row) {
    const bool is_known = unseen.erase(row[0]) > 0;
    if (!is_known || conversations_.files().stamp(row[1]) != row[2]) changed.push_back(row[0]);
    return true;
  });
  std::ranges::copy_if(keys, std::back_inserter(changed), [&](const std::string& key) { return unseen.contains(key); });
  return changed;
}

Strings SearchIndex::update() {
  const Strings changed = changed_conversations();
  if (changed.empty()) return {};
  Strings problems;
  database_.run("BEGIN IMMEDIATE");
  database_.run("CREATE TEMP TABLE fresh (id INTEGER PRIMARY KEY)");
  for (const std::string& key : changed) {
    try {
      // A conversation that has an end is the earlier part of another one, whose file is indexed whole.
      const std::optional<Conversation> conversation = conversations_.find(key);
      if (conversation && conversation->end == 0) {
        index(key, conversation->file);
      } else {
        remove(key);
      }
    } catch (const DatabaseError&) {
      throw;
    } catch (const piso::sdk::Error& error) {
      problems.push_back(fmt::format("session {} was not searched: {}", key, error.what()));
      remove(key);
    }
  }
  finish_update();
  database_.run("COMMIT");
  return problems;
}

void SearchIndex::index(const std::string& key, const Path& file) {
  const std::string stamp = stamp_of(file);
  std::error_code error;
  const std::uint64_t length = fs::file_size(file, error);
  if (error == std::errc::no_such_file_or_directory) return remove(key);
  if (error) fail("cannot read {}: {}", file.string(), error.message());
  const std::int64_t hash = hash_of_start(file, length);

  std::uint64_t position = 0;
  for (const Strings& known : database_.run("SELECT length, hash, position FROM files WHERE conversation = ?", {key})) {
    if (hash_of_start(file, std::stoull(known[0])) == std::stoll(known[1])) {
      position = std::stoull(known[2]);
    } else {
      remove(key);
    }
  }
  for_each_utterance(read_, file, position, [&](const Utterance& said) {
    if (!said.text.empty()) insert(key, said);
    position = said.end;
    return true;
  });
  database_.run("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)",
                {key, conversations_.files().portable(file).native(), stamp, static_cast<std::int64_t>(length), hash,
                 static_cast<std::int64_t>(position)});
}

void SearchIndex::insert(const std::string& key, const Utterance& said) {
  const auto hash =
      static_cast<std::int64_t>(std::hash<std::string>()(fmt::format("{} {} {}", said.time_ms, said.role, said.text)));
  const std::vector<Strings> known = database_.run("SELECT id FROM messages WHERE hash = ?", {hash});
  std::int64_t id = known.empty() ? 0 : std::stoll(known[0][0]);
  if (known.empty()) {
    const std::int64_t first = std::clamp<std::int64_t>(said.time_ms, 0, kLatestTime) << kSerialBits;
    id = std::stoll(database_.run("SELECT coalesce(max(id) + 1, ?1) FROM messages WHERE id >= ?1 AND id < ?2",
                                  {first, first + (1 << kSerialBits)})[0][0]);
    database_.run("INSERT INTO messages VALUES (?, ?, ?, ?)", {id, hash, said.role, said.text});
    database_.run("INSERT INTO fresh VALUES (?)", {id});
  }
  database_.run("INSERT OR IGNORE INTO occurrences VALUES (?, ?)", {key, id});
}

void SearchIndex::remove(const std::string& key) {
  database_.run("DELETE FROM files WHERE conversation = ?", {key});
  if (!database_.run("DELETE FROM occurrences WHERE conversation = ? RETURNING 1", {key}).empty()) has_removed_ = true;
}

void SearchIndex::for_each_text(const std::string& rows, const std::string& statement) {
  database_.for_each_row("SELECT id, text " + rows, {}, [&](const Strings& row) {
    // With two blanks after a text, each of its characters starts a trigram.
    database_.run(statement, {std::int64_t{std::stoll(row[0])}, case_folder_.fold(row[1]) + "  "});
    return true;
  });
}

void SearchIndex::finish_update() {
  for_each_text("FROM fresh CROSS JOIN messages USING (id) ORDER BY id",
                "INSERT INTO words (rowid, text) VALUES (?, ?)");
  database_.run("DROP TABLE fresh");
  if (!std::exchange(has_removed_, false)) return;
  const std::string orphans = "FROM messages WHERE NOT EXISTS (SELECT 1 FROM occurrences WHERE message = id)";
  for_each_text(orphans, "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)");
  database_.run("DELETE " + orphans);
}

/// For a word too short to be a trigram, as most Chinese words are.
Strings SearchIndex::trigrams_starting_with(const std::string& start) {
  Strings found;
  for (const Strings& row :
       database_.run("SELECT term FROM trigrams WHERE term >= ?1 AND term < ?1 || char(1114111) LIMIT ?2",
                     {start, std::int64_t{kMaxTrigrams + 1}})) {
    found.push_back(row.front());
  }
  return found;
}

void SearchIndex::for_each_candidate(const Strings& words, const std::string& except_conversation,
                                     const std::function<bool(const IndexedMessage&)>& visit) {
  Strings conditions;
  for (const std::string& word : words) {
    const std::string folded = case_folder_.fold(word);
    if (folded.empty()) return;
    const bool is_short = count_characters(folded) < 3;
    const Strings trigrams = is_short ? trigrams_starting_with(folded) : trigrams_of(folded);
    if (trigrams.empty()) return;
    // A word that begins more trigrams than this is so common that a scan without the index ends soon.
    if (trigrams.size() <= kMaxTrigrams) conditions.push_back(match_expression(trigrams, is_short ? " OR " : " AND "));
  }

  std::vector<Database::Value> values{except_conversation};
  if (!conditions.empty()) values.emplace_back(join(conditions, " AND "));
  const std::string query = fmt::format(
      "SELECT (SELECT min(conversation) FROM occurrences WHERE message = id), id, role, messages.text FROM {} "
      "WHERE NOT EXISTS (SELECT 1 FROM occurrences WHERE message = id AND conversation = ?) {} DESC",
      conditions.empty() ? "messages" : "words CROSS JOIN messages ON id = words.rowid",
      conditions.empty() ? "ORDER BY id" : "AND words MATCH ? ORDER BY words.rowid");
  database_.for_each_row(query, values, [&](const Strings& row) {
    return visit({row[0], std::stoll(row[1]) >> kSerialBits, row[2], row[3]});
  });
}

}  // namespace sleeptime
