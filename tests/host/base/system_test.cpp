#include <sys/stat.h>

#include "base/clock.hpp"
#include "base/files.hpp"
#include "base/process.hpp"
#include "support/catch.hpp"
#include "support/temp_dir.hpp"

using namespace piso;

TEST_CASE("an atomic write keeps the link and the mode") {
  const TempDir dir;
  fs::permissions(dir.write("real", "old"), fs::perms(0751));
  fs::create_symlink("real", dir / "link");
  write_file_atomically(dir / "link", "new");
  CHECK(fs::is_symlink(dir / "link"));
  CHECK(dir.read("real") == "new");
  CHECK(fs::status(dir / "real").permissions() == fs::perms(0751));
  CHECK(std::distance(fs::directory_iterator(dir.path()), {}) == 2);
}

TEST_CASE("reading refuses a FIFO and a file above the limit") {
  const TempDir dir;
  mkfifo((dir / "pipe").c_str(), 0600);
  CHECK_THROWS_WITH(read_file(dir / "pipe", 10), has_text("not a regular file"));
  CHECK_THROWS_WITH(read_file(dir.write("big", "12345"), 4), has_text("larger than 4"));
  CHECK_FALSE(read_file_if_exists(dir / "absent", 10));
}

TEST_CASE("a process is captured with its folder and environment") {
  const TempDir dir;
  const auto result = run_process({{"sh", "-c", "pwd; echo $X >&2; exit 3"}, dir.path(), {{"X", "a b"}}});
  CHECK(result.out == dir.path().native() + "\n");
  CHECK(result.err == "a b\n");
  CHECK(result.exit_code == 3);
  CHECK(run_process({{"sleep", "30"}}, {.timeout = Millis(10)}).killed);
  CHECK_THROWS_WITH(run_process({{"no-such-program"}}), has_text("no-such-program"));
}

TEST_CASE("times go to text and back") {
  CHECK(iso_time(1767225600123) == "2026-01-01T00:00:00.123Z");
  CHECK(parse_iso_time("2026-01-01T00:00:00.123Z") == 1767225600123);
  CHECK_FALSE(parse_iso_time("2026-13-01T00:00:00Z"));
}
