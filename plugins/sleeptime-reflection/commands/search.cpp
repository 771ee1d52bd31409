#include "commands/search.hpp"

#include <algorithm>

#include "support/sqlite.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

constexpr std::int64_t kMaxHits = 20;
constexpr std::size_t kMaxTrigrams = 64;

class SearchIndex {
 public:
  SearchIndex(const Host& host, const Agent& agent, const Path& file)
      : read_(session_reader(host)), conversations_(agent), database_(file) {}

  void update() {
    // A mark made in the same tick of the file system's clock must stay.
    const auto begun = fs::file_time_type::clock::now() - std::chrono::milliseconds(20);
    const Strings marked = conversations_.unindexed().keys();
    if (marked.empty() && has_tables()) return;
    database_.run("BEGIN IMMEDIATE");
    const bool is_new = !has_tables();
    if (is_new) create_tables();
    for (const std::string& key : is_new ? conversations_.all_keys() : marked) {
      if (const auto conversation = conversations_.find(key); conversation && conversation->end == 0) {
        add(*conversation);
      }
    }
    database_.run("COMMIT");
    for (const std::string& key : marked) conversations_.unindexed().remove_if_older(key, begun);
  }

  /// The hits that were indexed last. Each row is conversation, time, role and text.
  std::vector<Strings> find(const Strings& words, const std::string& except_conversation) {
    std::string filter = "conversation != ?";
    std::vector<Database::Value> values{except_conversation};
    Strings groups;
    for (const std::string& word : words) {
      Strings phrases = count_characters(word) >= 3 ? Strings{word} : trigrams_starting_with(to_lower(word));
      if (phrases.empty()) return {};
      if (phrases.size() > kMaxTrigrams) {
        filter += " AND instr(lower(messages.text), ?)";  // So common that a scan ends soon.
        values.emplace_back(to_lower(word));
        continue;
      }
      for (std::string& phrase : phrases) phrase = '"' + replace_all(phrase, "\"", "\"\"") + '"';
      groups.push_back('(' + join(phrases, " OR ") + ')');
    }
    if (!groups.empty()) values.emplace_back(join(groups, " AND "));
    const char* const source = groups.empty() ? "messages" : "words CROSS JOIN messages ON id = words.rowid";
    const char* const order = groups.empty() ? "ORDER BY id" : "AND words MATCH ? ORDER BY words.rowid";
    return database_.run(fmt::format("SELECT conversation, time, role, messages.text FROM {} WHERE {} {} DESC LIMIT {}",
                                     source, filter, order, kMaxHits),
                         values);
  }

  /// What the user has deleted must not live on here. Returns whether any of the hits was.
  bool forget_deleted(const std::vector<Strings>& hits) {
    Strings deleted;
    for (const Strings& row : hits) {
      const std::optional<Conversation> conversation = conversations_.find(row[0]);
      if (!conversation || !fs::exists(conversation->file)) deleted.push_back(row[0]);
    }
    if (deleted.empty()) return false;
    database_.run("BEGIN IMMEDIATE");
    for (const std::string& key : deleted) remove(key);
    database_.run("COMMIT");
    return true;
  }

 private:
  // No triggers keep `words` in step with `messages`: FTS5 would write a segment for each row, several times slower.
  void insert(const std::string& key, const Utterance& said) {
    const std::string text = said.text + "  ";
    database_.run("INSERT INTO messages (conversation, time, role, text) VALUES (?, ?, ?, ?)",
                  {key, said.time_ms, said.role, text});
    database_.run("INSERT INTO words (rowid, text) VALUES (last_insert_rowid(), ?)", {text});
  }

  void remove(const std::string& key) {
    database_.run(
        "INSERT INTO words (words, rowid, text) SELECT 'delete', id, text FROM messages WHERE conversation = ?", {key});
    database_.run("DELETE FROM messages WHERE conversation = ?", {key});
    database_.run("DELETE FROM progress WHERE conversation = ?", {key});
  }

  /// For a word too short to be one, as most Chinese words are. A text is stored with two blanks after it, so each of
  /// its characters starts a trigram.
  Strings trigrams_starting_with(const std::string& word) {
    Strings found;
    for (const Strings& row :
         database_.run("SELECT term FROM trigrams WHERE term >= ?1 AND term < ?1 || char(1114111) LIMIT ?2",
                       {word, std::int64_t{kMaxTrigrams + 1}})) {
      found.push_back(row.front());
    }
    return found;
  }

  bool has_tables() { return !database_.run("SELECT 1 FROM sqlite_master WHERE name = 'progress'").empty(); }

  void create_tables() {
    for (const char* statement :
         {"CREATE TABLE progress (conversation TEXT PRIMARY KEY, session TEXT, position INTEGER)",
          "CREATE TABLE messages (id INTEGER PRIMARY KEY, conversation TEXT, time INTEGER, role TEXT, text TEXT)",
          "CREATE VIRTUAL TABLE words USING fts5(text, content = messages, content_rowid = id, tokenize = trigram)",
          "CREATE VIRTUAL TABLE trigrams USING fts5vocab(words, row)",
          "CREATE INDEX by_conversation ON messages (conversation)"}) {
      database_.run(statement);
    }
  }

  void add(const Conversation& conversation) {
    const auto known =
        database_.run("SELECT session, position FROM progress WHERE conversation = ?", {conversation.key});
    std::uint64_t position = known.empty() ? 0 : std::stoull(known[0][1]);
    if (!known.empty() && (known[0][0] != conversation.session_id || position > size_or_zero(conversation.file))) {
      remove(conversation.key);
      position = 0;
    }
    for_each_utterance(read_, conversation.file, position, [&](const Utterance& said) {
      if (said.role != "tool" && !said.text.empty()) insert(conversation.key, said);
      position = said.end;
      return true;
    });
    database_.run("REPLACE INTO progress VALUES (?, ?, ?)",
                  {conversation.key, conversation.session_id, static_cast<std::int64_t>(position)});
  }

  ReadSession read_;
  Conversations conversations_;
  Database database_;
};

std::string excerpt(const std::string& text, const std::string& word) {
  const std::size_t found = to_lower(text).find(to_lower(word));
  const std::size_t start = found == std::string::npos || found < 120 ? 0 : character_boundary(text, found - 100);
  return (start > 0 ? "…" : "") + one_line(std::string_view(text).substr(start, 4000), 300);
}

std::string search_index(const Host& host, const Agent& agent, const Path& file, const Strings& words,
                         const std::string& except_conversation) {
  SearchIndex index(host, agent, file);
  index.update();
  std::string report;
  Strings shown;
  std::vector<Strings> hits = index.find(words, except_conversation);
  while (index.forget_deleted(hits)) hits = index.find(words, except_conversation);
  std::ranges::sort(hits, std::greater(), [](const Strings& row) { return std::stoll(row[1]); });
  for (const Strings& row : hits) {
    const std::string hit = fmt::format("{}  {}", local_time(std::stoll(row[1])), row[2]);
    const std::string text = excerpt(row[3], words.front());
    if (std::ranges::count(shown, row[1] + text) > 0) continue;  // A fork has copies of its parent's messages.
    shown.push_back(row[1] + text);
    report += fmt::format("{}  session {}\n  {}\n", hit, row[0], text);
  }
  return report;
}

}  // namespace

std::string search_conversations(const Host& host, const Agent& agent, const Strings& words,
                                 const std::string& except_conversation) {
  if (words.empty()) fail("give the words to search for");
  if (!fs::exists(agent / "conversations")) return {};
  const Path file = agent / "search.sqlite";
  try {
    return search_index(host, agent, file, words, except_conversation);
  } catch (const DamagedDatabase&) {
    remove_quietly(file);
    return search_index(host, agent, file, words, except_conversation);
  }
}

}  // namespace sleeptime
