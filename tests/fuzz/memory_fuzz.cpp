// Any bytes as a memory file: it can be put into a prompt, and cannot end its tag there.
#include "fuzz/fuzzing.hpp"
#include "memory/prompt.hpp"
#include "support/secrets.hpp"

FUZZ(input) {
  using namespace sleeptime;
  redact_secrets(input);
  const Tree tree{{"human.md", std::string(input)}};
  find_violation(initial_tree(), tree);
  const std::string prompt = render_memory(Snapshot::of(tree), {});
  require(prompt.find("</") == prompt.rfind("</human>"));
}
