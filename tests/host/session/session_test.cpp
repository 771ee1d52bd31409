#include <thread>

#include "session/session_stats.hpp"
#include "session_fixture.hpp"
#include "support/catch.hpp"

using namespace piso;

TEST_CASE_METHOD(SessionFixture, "the file appears with the first message, and each later entry at once") {
  const auto session = create();
  session->append_model_change("p", "m");
  CHECK_FALSE(fs::exists(file));

  session->append_message(make_user_message("hello"));
  session->append_name("a\nname");
  const auto seen = Session::view(file, warn);
  CHECK(seen->entries().size() == 3);
  CHECK(seen->name() == "a name");
  CHECK(seen->header().id == session->header().id);
  CHECK((fs::status(file).permissions() & (fs::perms::group_all | fs::perms::others_all)) == fs::perms::none);
  CHECK(warnings.empty());
}

TEST_CASE_METHOD(SessionFixture, "there is one writer at a time") {
  auto first = open(kHeaderLine + user_line("a", "", "one"));
  CHECK_THROWS_AS(open(), SessionBusy);

  const std::string before = content();
  Session::view(file, warn)->append_message(make_user_message("in memory only"));
  CHECK(content() == before);

  first.reset();
  CHECK(texts_in(*open()) == Texts{"one"});
}

TEST_CASE_METHOD(SessionFixture, "all that pi writes is understood") {
  const auto session = open(
      kHeaderLine + entry_line("message", "sys", "", R"("message":{"role":"system","content":"","sections":{}})") +
      entry_line("model_change", "model", "sys", R"("provider":"p","modelId":"m")") +
      entry_line("thinking_level_change", "level", "model", R"("thinkingLevel":"high")") +
      user_line("old", "level", "compacted") + user_line("kept", "old", "kept") +
      user_line("side", "kept", "a branch") +
      entry_line("branch_summary", "left", "kept", R"("fromId":"side","summary":"left a branch")") +
      entry_line("compaction", "short", "left", R"("summary":"so far","firstKeptEntryId":"kept","tokensBefore":9)") +
      entry_line("from_the_future", "new", "short", R"("what":[1])") + user_line("gone", "new", "omitted") +
      entry_line("custom_message", "note", "gone", R"("customType":"t","content":"from a plugin","display":false)") +
      entry_line("context_edit", "e1", "note", R"("targetId":"gone","replacement":null)") +
      entry_line("context_edit", "e2", "e1", R"("targetId":"kept","replacement":{"content":"edited"})") +
      entry_line("custom", "state", "e2", R"("customType":"todo","data":{"n":1})") +
      entry_line("label", "mark", "state", R"("targetId":"old","label":"start")"));

  CHECK(texts_in(*session) == Texts{"so far", "edited", "left a branch", "from a plugin"});
  CHECK(session->last_model() == std::pair<std::string, std::string>("p", "m"));
  CHECK(session->last_thinking_level() == ThinkingLevel::High);
  CHECK(session->label_of("old") == "start");
  CHECK(session->custom_entries("todo").size() == 1);
  CHECK(session->custom_entries("other").empty());
  CHECK_THAT(session->entry("new")->json.text, has_text(R"("what":[1])"));
  CHECK(session->entries("e2").size() == 2);

  session->move_leaf("side");
  CHECK(texts_in(*session) == Texts{"compacted", "kept", "a branch"});
  CHECK_THROWS_WITH(session->move_leaf("nowhere"), has_text("no entry nowhere"));
  CHECK(warnings.empty());
}

TEST_CASE_METHOD(SessionFixture, "a session of version 1 is converted, and its original kept") {
  const std::string original = R"({"type":"session","id":"old","timestamp":"2024-01-01T00:00:00.000Z","cwd":"/p"}
{"type":"message","message":{"role":"user","content":"one"}}
{"type":"message","message":{"role":"hookMessage","customType":"t","content":"two"}}
{"type":"compaction","summary":"so far","firstKeptEntryIndex":2,"tokensBefore":1}
)";
  dir.write(file, original);
  CHECK(texts_in(*Session::view(file, warn)) == Texts{"so far", "two"});
  CHECK(content() == original);

  CHECK(texts_in(*open()) == Texts{"so far", "two"});
  CHECK_THAT(content(), has_text(R"("version":3)"));
  CHECK(dir.read(trim(warnings.substr(warnings.find(file.native())))) == original);
}

TEST_CASE_METHOD(SessionFixture, "a session that was saved as UTF-16 is converted") {
  std::string wide = "\xFF\xFE";
  for (const char c : kHeaderLine + user_line("a", "", "caf\xE9")) wide += {c, '\0'};
  open(wide)->append_message(reply_of("two"));
  CHECK_THAT(warnings, has_text("converted"));
  CHECK(texts_in(*open()) == Texts{"café", "two"});
}

TEST_CASE_METHOD(SessionFixture, "UTF-16 without a byte order mark is refused with the way to convert it") {
  std::string wide;
  for (const char c : kHeaderLine + user_line("a", "", "one")) wide += {c, '\0'};
  CHECK_THROWS_WITH(open(wide), has_text("iconv -f UTF-16LE -t UTF-8"));
  CHECK(content() == wide);
}

TEST_CASE_METHOD(SessionFixture, "a message keeps its address through appends and a compaction") {
  const auto session = create();
  session->append_message(make_user_message("one"));
  const MessagePtr kept = reply_of("two");
  session->append_compaction({.summary = "so far", .first_kept_entry_id = session->append_message(kept)}, false);
  session->append_message(make_user_message("three"));
  CHECK(session->messages().at(1) == kept);
}

TEST_CASE_METHOD(SessionFixture, "a fork has one branch, with the labels that it has now") {
  const auto session = create();
  const std::string first = session->append_message(make_user_message("one"));
  const std::string second = session->append_message(reply_of("two"));
  session->append_message(make_user_message("three"));
  session->append_label(first, "start");

  const Path copy = session->fork(second, dir / "forks", "/elsewhere")->file();
  const auto fork = Session::open(copy, warn);
  CHECK(texts_in(*fork) == Texts{"one", "two"});
  CHECK(fork->label_of(first) == "start");
  CHECK(fork->header().parent_session == file);
  CHECK(fork->header().cwd == "/elsewhere");
  CHECK(fork->header().id != session->header().id);
}

TEST_CASE_METHOD(SessionFixture, "stats count every branch, summaries and side calls") {
  const auto session = create();
  const std::string root = session->append_message(make_user_message("one"));
  session->append_message(reply_of("left behind", {.input = 10, .cost = {.input = 0.5}}));
  CHECK(stats_of(*session).usage.total() == 10);

  session->move_leaf(root);
  session->append_message(make_message(AssistantMessage{.content = {ToolCall{"c", "read"}}}));
  session->append_message(make_message(ToolResultMessage{"c", "read", ToolResult::text("text")}));
  session->append_usage("advisor", {.provider = "p", .id = "big"}, {.output = 200});
  session->append_compaction({.summary = "so far", .usage = Usage{.input = 3000}}, false);

  const SessionStats stats = stats_of(*session);
  CHECK(std::vector{stats.user_messages, stats.assistant_messages, stats.tool_calls, stats.tool_results} ==
        std::vector<std::size_t>{1, 2, 1, 1});
  CHECK(stats.usage.total() == 3210);
  CHECK(stats.usage.cost.total() == 0.5);
  CHECK(stats.usage_by_model.at("p/big").output == 200);
}

TEST_CASE_METHOD(SessionFixture, "appends from several threads make one unbroken branch") {
  auto session = create();
  std::vector<std::jthread> writers(4);
  for (std::jthread& writer : writers) {
    writer = std::jthread([&] {
      for (int n = 0; n < 50; ++n) session->append_message(make_user_message("text"));
    });
  }
  writers.clear();
  session.reset();
  CHECK(open()->messages().size() == 200);
  CHECK(warnings.empty());
}
