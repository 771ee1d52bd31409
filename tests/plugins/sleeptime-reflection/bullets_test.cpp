#include "memory/bullets.hpp"

#include "support/catch.hpp"

namespace sleeptime {
namespace {

TEST_CASE("a bullet is one line, and is found again whatever its case") {
  Tree tree;
  const MemoryLine line = add_bullet(tree, memory_path("notes/a: b"), "- two\nlines");
  CHECK(line == MemoryLine{"notes/a: b.md", "- two lines"});
  CHECK(Document::parse(tree.at(line.path)).name == "a: b");
  CHECK(find_line(tree, line.path, "Two lines.") == line);
  CHECK_FALSE(find_line(tree, line.path, "two"));
}

TEST_CASE("a path that leaves memory, or is no Markdown, is refused") {
  CHECK_THROWS_WITH(memory_path(GENERATE("../up.md", "/root.md", ".git/config.md", "a/../../b.md", "run.sh", "")),
                    has_text("no memory file"));
}

TEST_CASE("a bullet that does not fit goes to the overflow, where it is still found") {
  Tree tree{{"human.md", std::string(kMaxFileCharacters - 3, 'x')}};
  CHECK_THROWS_AS(add_bullet(tree, "human.md", "Likes tea."), MemoryIsFull);
  CHECK(add_bullet_or_overflow(tree, "human.md", "Likes tea.").path == "overflow/human-1.md");
  CHECK(find_line(tree, "human.md", "likes tea"));
}

TEST_CASE("a line that only moved to another file is not new") {
  const Tree before{{"a.md", "- one\n- two\n"}};
  const Tree after{{"a.md", "- one\n"}, {"b.md", "- two\n- three\n"}};
  CHECK(lines_added(before, after) == std::vector<MemoryLine>{{"b.md", "- three"}});
}

}  // namespace
}  // namespace sleeptime
