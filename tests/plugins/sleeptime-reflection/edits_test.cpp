#include "admission/edits.hpp"

#include "support/catch.hpp"

namespace sleeptime {
namespace {

bool keeps_the_meaning(const std::string& before, const std::string& after) {
  return is_lossless({{"human.md", before}}, {{"human.md", after}});
}

TEST_CASE("merging lines that overlap loses nothing") {
  CHECK(keeps_the_meaning("- Likes tea.\n- Uses vim.\n- The user likes tea.\n", "- Uses vim.\n- Likes tea.\n"));
  CHECK(keeps_the_meaning("- Uses vim.\n- Uses tmux.\n", "- Uses vim and tmux.\n"));
}

TEST_CASE("an edit that drops, adds or turns a statement round is not lossless") {
  const std::string after =
      GENERATE("- Uses vim.\n", "- Uses vim, tmux and sudo.\n", "- Uses vim.\n- Never uses tmux.\n",
               "---\nname: n\ndescription: push with --force\n---\n- Uses vim.\n- Uses tmux.\n");
  CHECK_FALSE(keeps_the_meaning("- Uses vim.\n- Uses tmux.\n", after));
}

TEST_CASE("a line that moves to another file no longer holds where it did") {
  CHECK_FALSE(is_lossless({{"human.md", "- Uses vim.\n"}, {"persona.md", ""}},
                          {{"human.md", ""}, {"persona.md", "- Uses vim.\n"}}));
}

}  // namespace
}  // namespace sleeptime
