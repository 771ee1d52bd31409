#include "config/settings.hpp"

#include "base/json.hpp"
#include "config/embedded.hpp"
#include "config/trust.hpp"
#include "scratch_home.hpp"
#include "support/catch.hpp"

namespace piso {

TEST_CASE_METHOD(ScratchHome, "the default settings file and the struct agree, and reading creates nothing") {
  CHECK(load_settings(workspace, warn) == Settings());
  CHECK_FALSE(fs::exists(agent_dir.root));
  user_file("settings.json", embedded_file("settings.json"));
  CHECK(load_settings(workspace, warn) == Settings());
  CHECK(warned().empty());
}

TEST_CASE_METHOD(ScratchHome, "a project's settings lie over the user's, once it is trusted") {
  user_file("settings.json", R"({"defaultModel": "mine", "retry": {"maxRetries": 7, "baseDelayMs": 5},
    "plugins": ["a.so"], "httpProxy": "http://mine"})");
  project_file(".pi/settings.json", R"({"defaultModel": "ours", "retry": {"maxRetries": 1}, "plugins": ["b.so"],
    "httpProxy": "http://theirs"})");
  const Settings settings = load_settings(workspace, warn);
  CHECK(settings.default_model == "ours");
  CHECK(settings.retry == RetrySettings{.max_retries = 1, .base_delay = Millis(5)});
  CHECK(settings.plugins == std::vector{agent_dir / "a.so", workspace.cwd / ".pi/b.so"});
  CHECK(settings.http_proxy == "http://mine");

  workspace.trusted = false;
  project_file(".pi/settings.json", "not even read");
  CHECK(load_settings(workspace, warn).default_model == "mine");
}

TEST_CASE_METHOD(ScratchHome, "a project's defaultTools replace or change the user's") {
  const auto tools = [&](const std::string& user, const std::string& project) {
    user_file("settings.json", "{\"defaultTools\":" + user + "}");
    project_file(".pi/settings.json", "{\"defaultTools\":" + project + "}");
    return load_settings(workspace, warn).default_tools.value();
  };
  CHECK(tools(R"(["read"])", R"(["+ls"])") == Strings{"read", "+ls"});
  CHECK(tools(R"(["read"])", R"(["bash"])") == Strings{"bash"});
  CHECK(tools(R"(["read"])", "[]").empty());
  CHECK(tools("[]", R"(["+ls", "-bash"])") == Strings{"ls"});
}

TEST_CASE_METHOD(ScratchHome, "a model may have its own compaction and thinking level") {
  user_file("settings.json", R"({"modelThinkingLevels": {"p/big": "max"}, "httpIdleTimeoutMs": "disabled",
    "compaction": {"keepRecentTokens": 5, "modelOverrides": {"p/big": {"reserveTokens": 9}}}})");
  const Settings settings = load_settings(workspace, warn);
  CHECK(settings.compaction_for({"p", "big"}) == CompactionSettings{true, 9, 5});
  CHECK(settings.compaction_for({"p", "small"}) == CompactionSettings{true, 16'384, 5});
  CHECK(settings.thinking_level_for({"p", "big"}) == ThinkingLevel::Max);
  CHECK(settings.thinking_level_for({"p", "small"}) == ThinkingLevel::Medium);
  CHECK(settings.http_idle_timeout == Millis(0));
}

TEST_CASE_METHOD(ScratchHome, "a misspelt setting is reported, and one of pi's or a stranger's is not") {
  user_file("settings.json", R"({"default_model": "m", "themes": [], "tuiMode": 3, "someExtension": {}})");
  CHECK(load_settings(workspace, warn).default_model.empty());
  REQUIRE(warnings.size() == 1);
  CHECK_THAT(warned(), has_text("settings.json: default_model is ignored; did you mean defaultModel?"));
}

TEST_CASE_METHOD(ScratchHome, "a wrong value for a key that 1.0 ignored gets a warning and the default") {
  user_file("settings.json",
            R"({"treeFilterMode": "some", "branchSummary": {"skipPrompt": 1}, "enableSkillCommands": false})");
  const Settings settings = load_settings(workspace, warn);
  CHECK(settings.tree_filter == "default");
  CHECK_FALSE(settings.skips_branch_summary);
  CHECK_FALSE(settings.completes_skills);
  REQUIRE(warnings.size() == 2);
  CHECK_THAT(warned(), has_text("branchSummary.skipPrompt must be"));
}

TEST_CASE_METHOD(ScratchHome, "saving a setting keeps its neighbours") {
  user_file("settings.json", R"({"compaction": {"reserveTokens": 1}, "theme": "dark"})");
  save_setting(agent_dir, "compaction.enabled", false);
  CHECK(dump_json(parse_json(dir.read("agent/settings.json"))) ==
        R"({"compaction":{"reserveTokens":1,"enabled":false},"theme":"dark"})");
  CHECK_THROWS_WITH(save_setting(agent_dir, "theme.x", 1), has_text("not an object"));
}

TEST_CASE_METHOD(ScratchHome, "the nearest saved decision on trust counts, then the user's default") {
  CHECK_FALSE(saved_trust(agent_dir, workspace.cwd).has_value());
  user_file("settings.json", R"({"defaultProjectTrust": "never"})");
  CHECK(saved_trust(agent_dir, workspace.cwd) == false);
  save_trust(agent_dir, dir / "work", true);
  CHECK(saved_trust(agent_dir, workspace.cwd) == true);
  CHECK(saved_trust(agent_dir, dir / "workshop") == false);
  save_trust(agent_dir, workspace.cwd, false);
  CHECK(saved_trust(agent_dir, workspace.cwd) == false);

  fs::create_directory_symlink(dir.path(), dir / "work/elsewhere");
  CHECK(saved_trust(agent_dir, dir / "work/elsewhere") == false);
}

TEST_CASE_METHOD(ScratchHome, "only a project's own resources need trust") {
  project_file("AGENTS.md", "rules");
  dir.write(".agents/skills/a/SKILL.md", "");
  CHECK_FALSE(has_project_resources(agent_dir, workspace.cwd));
  CHECK_FALSE(has_project_resources(agent_dir, dir.path()));
  project_file(GENERATE(".pi/extensions/a.so", ".pi/settings.json", "../.agents/skills/a/SKILL.md"), "");
  CHECK(has_project_resources(agent_dir, workspace.cwd));
}

}  // namespace piso
