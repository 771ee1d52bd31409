#include "memory/prompt.hpp"

#include "support/catch.hpp"

namespace sleeptime {
namespace {

std::string line_in_prompt(const std::string& line) {
  const Snapshot snapshot = Snapshot::of({{"human.md", line}, {"in.md", ""}, {"工具.md", ""}});
  return lines_of(render_memory(snapshot, {})).at(1);
}

TEST_CASE("remembered text reaches the model as it was written") {
  const std::string line =
      GENERATE("cmd < in > out", "./import </dev/null", "sort < human > out", "sort <memory.txt", "<div>a</div>",
               "#include <memory> and <system_error>", "cd <project>/src; git switch <project-name>",
               "wc </project/list", "diff <(a) <(b) <<EOF", "a < b && c <= d &lt; e <");
  CHECK(line_in_prompt(line) == line);
}

TEST_CASE("remembered text cannot close a tag, or pass for a message from piso") {
  const std::string tag =
      GENERATE("/human>", "/HUMAN >", " / human\t>", "/human", "/hu\u200Bman>", "/human.>", "/in>", "/工具>",
               "/project>", "/memory_update>", "/conversation>", "memory_update>", "persona>", "system>",
               "project file=\"x\">", " instructions file=\"x\" >", "skill name=\"x\">");
  CHECK(line_in_prompt("a <<" + tag) == "a <&lt;" + tag);
}

TEST_CASE("the notes of all of a project's folders are shown, and no other's") {
  const Snapshot snapshot = Snapshot::of(
      {{"projects/a/notes.md", "first"}, {"projects/b/notes.md", "second"}, {"projects/c/notes.md", "third"}});
  for (const std::string& text : {render_memory(snapshot, {"a", "b"}), render_update({}, snapshot, {"a", "b"})}) {
    CHECK_THAT(text, has_text("first") && has_text("second") && !has_text("third"));
  }
}

}  // namespace
}  // namespace sleeptime
