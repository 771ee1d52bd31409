#include <chrono>

#include "session/session_reader.hpp"
#include "session/session_store.hpp"
#include "session_fixture.hpp"
#include "support/catch.hpp"

using namespace piso;

namespace {

struct StoreFixture : SessionFixture {
  SessionStore store{.root = dir / "sessions"};
  fs::file_time_type time = fs::file_time_type::clock::now();

  /// Each is newer than the one before.
  Path add(const std::string& id, const Path& cwd) {
    const auto session = Session::create_in(store.folder_for(cwd), {.id = id, .cwd = cwd}, warn);
    session->append_message(make_user_message("prompt of " + id));
    session->append_name("name of " + id);
    fs::last_write_time(session->file(), time += std::chrono::seconds(1));
    return session->file();
  }
};

}  // namespace

TEST_CASE_METHOD(StoreFixture, "a project's folder has pi's name, and one that fits when that is too long") {
  CHECK(store.folder_for("/home/a b/c:d") == store.root / "--home-a b-c-d--");
  const std::string deep = "/" + std::string(200, 'a') + "/" + std::string(200, 'b');
  CHECK(store.folder_for(deep).filename().native().size() <= 255);
  CHECK(store.folder_for(deep) != store.folder_for(deep + "c"));
}

TEST_CASE_METHOD(StoreFixture, "the latest session of a project is found, even with a damaged header") {
  if (GENERATE(false, true)) store.fixed_folder = dir / "all";
  CHECK_FALSE(store.latest("/a"));
  add("first", "/a");
  const Path second = add("second", "/a");
  add("other", "/b");
  CHECK(store.latest("/a") == second);

  dir.write(second, "junk" + dir.read(second).substr(9));
  fs::last_write_time(second, time);
  CHECK(store.latest("/a") == second);
}

TEST_CASE_METHOD(StoreFixture, "an id is looked up by its start, in this project first") {
  const Path here = add("abc1", "/a");
  add("abc2", "/b");
  const Path there = add("abd", "/b");
  CHECK(store.find("ab", "/a") == here);
  CHECK(store.find("abd", "/a") == there);
  CHECK_FALSE(store.find("x", "/a"));
  CHECK_THROWS_WITH(store.find("ab", "/b"), has_text("2 sessions"));
  CHECK(store.find_exactly("abc1", "/a") == here);
  CHECK_FALSE(store.find_exactly("abd", "/a"));
}

TEST_CASE_METHOD(StoreFixture, "the list is newest first") {
  add("old", "/a");
  add("new", "/b");
  CHECK(store.list("/a").size() == 1);
  const auto all = store.list({});
  REQUIRE(all.size() == 2);
  CHECK(Texts{all[0].id, all[0].cwd, all[0].name, all[0].first_prompt} ==
        Texts{"new", "/b", "name of new", "prompt of new"});
  CHECK(all[0].message_count == 1);
}

TEST_CASE_METHOD(SessionFixture, "the reader passes over damage and leaves an unfinished line for later") {
  const std::string last = user_line("c", "b", "three");
  const std::string start = kHeaderLine + user_line("a", "", "one") + "junk\n" + user_line("b", "a", "two");
  dir.write(file, start + last.substr(0, 30));

  SessionReader reader;
  const SessionSlice first = reader.read(file, 0, 1);
  CHECK(first.header.id == "s1");
  CHECK(first.items.size() == 1);
  CHECK_FALSE(first.at_end);

  const SessionSlice second = reader.read(file, first.next, 1 << 20);
  CHECK(second.items.size() == 1);
  CHECK(second.at_end);
  CHECK(second.next == start.size());

  dir.write(file, start + last);
  CHECK(reader.read(file, second.next, 1 << 20).items.at(0).entry.text == trim(last));
}
