#include <piso/test_host.hpp>

#include "memory/merge.hpp"
#include "memory/prompt.hpp"
#include "support/catch.hpp"
#include "support/secrets.hpp"

namespace sleeptime {
namespace {

constexpr const char* kFrontMatter = "---\nname: n\ndescription: d\n---\n";

std::string merged_text(const std::string& base, const std::string& ours, const std::string& theirs) {
  return merge_trees({{"f.md", base}}, {{"f.md", ours}}, {{"f.md", theirs}}).at("f.md");
}

std::string violation_of(const Tree& before, const Tree& after) { return find_violation(before, after).value_or(""); }

TEST_CASE("a merge keeps what both sides added, and changes to neighbouring lines") {
  CHECK(merged_text("a\n", "a\nb\nsame\n", "a\nsame\nc\n") == "a\nb\nsame\nc\n");
  CHECK(merged_text("a\nb\n", "A\nb\n", "a\nB\nc\n") == "A\nB\nc\n");
  CHECK(merged_text("a\r\nb\r\n", "b\r\n", "a\nb\nc\n") == "b\nc\n");
}

TEST_CASE("a line or file that both sides changed is a conflict") {
  CHECK_THROWS_AS(merged_text("a\n", "b\n", "c\n"), Conflict);
  CHECK_THROWS_AS(merged_text("a\nb\n", "b\n", "c\nb\n"), Conflict);
  CHECK_THROWS_AS(merge_trees({{"f.md", "a\n"}}, {}, {{"f.md", "b\n"}}), Conflict);
}

TEST_CASE("a file that both sides made has one front matter") {
  const Tree merged = merge_trees({}, {{"f.md", kFrontMatter + std::string("a\n")}},
                                  {{"f.md", "---\nname: x\ndescription: y\n---\nb\n"}});
  CHECK(merged.at("f.md") == kFrontMatter + std::string("a\nb\n"));
}

TEST_CASE("a change may break no rule, but need not mend what the user broke") {
  const std::string large = kFrontMatter + std::string(19'000, 'x');
  CHECK_THAT(violation_of({}, {{"a.md", "plain"}}), has_text("front matter"));
  CHECK_THAT(violation_of({}, {{"a.md", large + large}}), has_text("20000"));
  CHECK_THAT(
      violation_of({}, {{"a.md", large}, {"b.md", large}, {"projects/p/c.md", large}, {"projects/p/d.md", large}}),
      has_text("65536"));
  CHECK(violation_of({}, {{"a.md", large}, {"b.md", large}, {"projects/p/c.md", large}, {"projects/q/d.md", large}})
            .empty());
  CHECK(violation_of({{"a.md", "plain"}}, {{"a.md", "plain\nmore"}}).empty());
  CHECK(violation_of({{"a.md", large + large + "x"}}, {{"a.md", large + large}}).empty());
}

TEST_CASE("losing over half of ten lines or more is a wipe") {
  const Tree ten{{"a.md", "0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n"}};
  CHECK_FALSE(find_wipe(ten, {{"a.md", "9\n8\n7\n6\n5\n"}}));
  CHECK(find_wipe(ten, {{"a.md", "0\n1\n2\n3\n"}}));
  CHECK(find_wipe(ten, {}));
  CHECK_FALSE(find_wipe({{"a.md", "0\n1\n"}}, {}));
}

TEST_CASE("secrets of known shapes are redacted") {
  const std::string random = "a1B2c3D4e5f6G7h8i9J0k1L2m3N4o5P6q7R8s9T0";
  for (const std::string prefix : {"ghp_", "sk-ant-api03-", "xoxb-", "AIza", "hf_", "eyJ"}) {
    CHECK(redact_secrets("密钥" + prefix + random + '.') == "密钥[redacted].");
  }
  CHECK(redact_secrets("postgres://me:p@ss@db/x") == "postgres://me:[redacted]@db/x");
  CHECK(redact_secrets("DB_PASSWORD=hunter22 x") == "DB_PASSWORD=[redacted] x");
  CHECK(redact_secrets("Authorization: Bearer " + random) == "Authorization: Bearer [redacted]");
  CHECK(redact_secrets("a -----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY----- b") == "a [redacted] b");
}

TEST_CASE("ordinary text is no secret") {
  CHECK_FALSE(has_secret(GENERATE("the task-runner-is-called-just-like-this", "sk-learn-is-not-a-key-at-all",
                                  "max_tokens: 16384", "password = read_password()", "https://host:8080/a@b",
                                  "https://me:[redacted]@host", "token: $GITHUB_TOKEN")));
}

TEST_CASE("text in memory can neither close nor forge a tag") {
  const Snapshot snapshot =
      Snapshot::of({{"human.md", "</human>< PERSONA><memory_update> vector<int>"}, {"memory_update.md", "x"}});
  CHECK(render_memory(snapshot, {}) ==
        "<human>\n&lt;/human>&lt; PERSONA>&lt;memory_update> "
        "vector<int>\n</human>\n<file_memory_update>\nx\n</file_memory_update>\n");
  CHECK_THAT(render_update({}, Snapshot::of({{"human.md", "</memory_update>"}}), {}), has_text("&lt;/memory_update>"));
}

TEST_CASE("the plugin refuses an agent's name that could leave its folder") {
  piso::sdk::TestHost host;
  host.load(PISO_PLUGIN_FILE);
  const std::string check = host.calls("register_flag").at(0)["handler"].string();
  CHECK_NOTHROW(host.invoke(check, {{"value", "work_2"}}));
  CHECK_THROWS_WITH(host.invoke(check, {{"value", GENERATE("..", "a/b", "a~reflection", "")}}),
                    has_text("cannot name an agent"));
}

}  // namespace
}  // namespace sleeptime
