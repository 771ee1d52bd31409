#include <algorithm>
#include <csignal>

#include <sys/resource.h>
#include <sys/stat.h>

#include "session_fixture.hpp"
#include "support/catch.hpp"

using namespace piso;

namespace {

const std::string kOne = user_line("a", "", "one");
const std::string kTwo = user_line("b", "a", "two");
const std::string kThree = user_line("c", "b", "three");

/// Makes writes fail past a size, as a full disk does.
class FullDisk {
 public:
  explicit FullDisk(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &former_);
    const rlimit limit{bytes, former_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &former_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit former_{};
};

}  // namespace

TEST_CASE_METHOD(SessionFixture, "a damaged file keeps what is intact, says what is not, and goes on") {
  struct Case {
    std::string content;
    Texts kept;
    std::string warning;
  };
  const Texts all{"one", "two", "three"};
  const std::string whole = kHeaderLine + kOne + kTwo + kThree;
  const std::string nuls(600, '\0');
  const auto [damaged, kept, warning] = GENERATE_COPY(values<Case>({
      {std::string(kUtf8Bom) + whole, all, ""},
      {replace_all(whole, "\n", "\r\n"), all, ""},
      {whole.substr(0, whole.size() - 1), all, ""},
      {whole.substr(0, whole.size() - 9), {"one", "two"}, "line 4: damaged"},
      {whole + nuls, all, "line 5: damaged"},
      {kHeaderLine + kOne + nuls + kTwo + kThree, all, "line 3: damaged"},
      {kHeaderLine + kOne + "null\n42\n\xff\xfe\n" + kTwo + kThree, all, "lines 3, 4, 5: damaged"},
      {kHeaderLine + kOne + std::string(100'000, '[') + '\n' + kTwo + kThree, all, "line 3: damaged"},
      {kHeaderLine + kOne + "#" + kTwo.substr(20) + kThree, {"one", "three"}, "line 3: damaged"},
      {kHeaderLine + kOne + kThree, {"one", "three"}, "line 3: its parent is lost"},
      {kHeaderLine + kOne + kTwo.substr(0, 70) + kThree, {"one", "three"}, "line 3: damaged"},
      {kHeaderLine + std::string(trim(kOne)) + kTwo + kThree, all, "line 2: damaged"},
      {kHeaderLine.substr(5) + kOne + kTwo + kThree, all, "header is damaged"},
      {kHeaderLine + user_line("a", "b", "one") + kTwo + kThree, all, "cycle"},
      {kHeaderLine + kOne + user_line("b", "b", "two") + kThree, all, "cycle"},
      {kHeaderLine + kOne + kTwo + user_line("a", "b", "three"), all, "line 4: repeats an id"},
      {kHeaderLine + user_line("a", "", "caf\xe9"), {"caf\xEF\xBF\xBD"}, "not UTF-8"},
      {kHeaderLine + user_line("a", "", R"(half \ud83d)"), {"half \xEF\xBF\xBD"}, ""},
  }));
  CAPTURE(strip_controls(damaged.substr(0, 600)));

  open(damaged)->append_message(make_user_message("more"));
  CHECK_THAT(warnings, has_text(warning));
  CHECK(warnings.empty() == warning.empty());
  CHECK(content().starts_with(damaged));

  Texts expected = kept;
  expected.emplace_back("more");
  CHECK(texts_in(*open()) == expected);
}

TEST_CASE_METHOD(SessionFixture, "the child of a damaged entry stays on its own branch") {
  const std::string torn = kTwo.substr(0, kTwo.size() - 9) + '\n';
  const auto session = open(kHeaderLine + kOne + user_line("x", "a", "another branch") + torn + kThree);
  CHECK(texts_in(*session) == Texts{"one", "three"});
}

TEST_CASE_METHOD(SessionFixture, "a compaction keeps its tail when the first kept entry is lost") {
  const auto session =
      open(kHeaderLine + kOne + kThree + entry_line("compaction", "d", "c", R"("summary":"s","firstKeptEntryId":"b")"));
  CHECK(texts_in(*session) == Texts{"s", "three"});
}

TEST_CASE_METHOD(SessionFixture, "damage in a line that was only skimmed is found when the line is needed") {
  const auto session = open(kHeaderLine + kOne + user_line("b", "a", "a stray \" quote") +
                            user_line("c", "b", std::string(5 << 20, 'x')));
  CHECK(session->messages().size() == 2);
  CHECK_THAT(warnings, has_text("line 3 is damaged"));
}

TEST_CASE_METHOD(SessionFixture, "what is no session is refused and left alone") {
  const std::string text = GENERATE("my notes\n", "{\"type\":\"event\",\"id\":\"1\"}\n");
  CHECK_THROWS_WITH(open(text), has_text("is not a session"));
  CHECK(content() == text);
}

TEST_CASE_METHOD(SessionFixture, "a FIFO is refused rather than waited for") {
  REQUIRE(mkfifo(file.c_str(), 0600) == 0);
  CHECK_THROWS_WITH(open(), has_text("not a regular file"));
  CHECK_THROWS_WITH(Session::view(file, warn), has_text("not a regular file"));
}

TEST_CASE_METHOD(SessionFixture, "a folder that cannot be made is reported at once, with a way out") {
  dir.write("taken", "by a file");
  CHECK_THROWS_WITH(Session::create_in(dir / "taken/sessions", {}, warn), has_text("--no-session"));
}

TEST_CASE_METHOD(SessionFixture, "a file that is deleted or replaced while in use is written again in full") {
  const bool replaced = GENERATE(false, true);
  auto session = open(kHeaderLine + kOne);
  fs::remove(file);
  if (replaced) dir.write(file, "another's text");

  session->append_message(reply_of("two"));
  CHECK_THAT(warnings, has_text("written again in full"));
  CHECK(std::distance(fs::directory_iterator(dir.path()), {}) == (replaced ? 2 : 1));
  CHECK_THROWS_AS(open(), SessionBusy);
  session.reset();
  CHECK(texts_in(*open()) == Texts{"one", "two"});
}

TEST_CASE_METHOD(SessionFixture, "what a program without the lock appends is kept and reported") {
  auto session = open(kHeaderLine + kOne);
  std::ofstream(file, std::ios::app) << kTwo;
  session->append_message(reply_of("mine"));
  CHECK_THAT(warnings, has_text("another program has written"));
  CHECK(Session::view(file, warn)->entries().size() == 3);
}

TEST_CASE_METHOD(SessionFixture, "a file that is emptied while in use is reported, and the conversation goes on") {
  auto session = open(kHeaderLine + kOne);
  session->append_message(reply_of("two"));
  fs::resize_file(file, 0);
  session->append_message(make_user_message("three"));
  CHECK_THAT(warnings, has_text("cut short"));
  CHECK(texts_in(*session) == Texts{"one", "two", "three"});
  CHECK(Session::view(file, warn)->header().id == "s1");
}

TEST_CASE_METHOD(SessionFixture, "a full disk keeps entries in memory until there is room") {
  auto session = open(kHeaderLine + kOne);
  const std::string before = content();
  {
    const FullDisk full(before.size() + 20);
    session->append_message(reply_of("two"));
    session->append_message(make_user_message("three"));
  }
  CHECK(content() == before);
  CHECK(session->unsaved() == 2);
  CHECK(texts_in(*session) == Texts{"one", "two", "three"});
  CHECK(std::ranges::count(warnings, '\n') == 1);

  session->sync();
  CHECK_THAT(warnings, has_text("nothing was lost"));
  CHECK(texts_in(*Session::view(file, warn)) == Texts{"one", "two", "three"});
}

TEST_CASE_METHOD(SessionFixture, "entries that never found room are counted at the end") {
  auto session = open(kHeaderLine + kOne);
  {
    const FullDisk full(content().size());
    session->append_message(reply_of("two"));
    session->append_name("name");
    session.reset();
  }
  CHECK_THAT(warnings, has_text("the last 2 entries could not be saved"));
}
