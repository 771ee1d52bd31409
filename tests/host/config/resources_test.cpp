#include "config/resources.hpp"

#include "config/prompt_templates.hpp"
#include "scratch_home.hpp"
#include "support/catch.hpp"

namespace piso {
namespace {

struct Library : ScratchHome {
  Resources load(const ResourceOptions& options = {}) const {
    return load_resources(workspace, load_settings(workspace, warn), options, warn);
  }
  Path skill(const Path& folder, const std::string& description) const {
    return dir.write(folder / "SKILL.md", "---\ndescription: " + description + "\n---\nSteps.\n");
  }
  Strings skills(const ResourceOptions& options = {}) const {
    Strings found;
    for (const Skill& one : load(options).skills) found.push_back(one.name + '=' + one.description);
    return found;
  }
};

}  // namespace

TEST_CASE_METHOD(Library, "context files go from the general to the near, one for each folder") {
  workspace.trusted = false;
  user_file("AGENTS.md", "user");
  dir.write("CLAUDE.md", "above the repository");
  dir.write("work/AGENTS.md", "repository");
  dir.write("work/CLAUDE.md", "second choice");
  project_file("AGENTS.md", "overridden");
  project_file("AGENTS.override.md", "\xEF\xBB\xBFnear\r\n");
  Strings contents;
  for (const ContextFile& file : load().context_files) {
    if (file.path.native().starts_with(dir.path().native())) contents.push_back(file.content);
  }
  CHECK(contents == Strings{"user", "above the repository", "repository", "near\n"});
  CHECK(load({.context_files = false}).context_files.empty());
}

TEST_CASE_METHOD(Library, "the first skill of a name wins, and a project's need trust") {
  skill("work/app/.pi/skills/a", "project");
  skill("work/.agents/skills/b", "repository");
  skill("agent/skills/group/a", "user");
  skill("agent/skills/group/a/example", "part of a");
  skill(".agents/skills/c", ">\n  two\n  lines");
  user_file("skills/README.md", "No skill.");
  fs::create_directory_symlink(dir / "agent/skills", dir / "agent/skills/group/circle");
  CHECK(skills() == Strings{"a=project", "b=repository", "c=two lines"});
  CHECK(warnings.size() == 1);
  workspace.trusted = false;
  CHECK(skills() == Strings{"a=user", "c=two lines"});
  CHECK(skills({.skills = false, .skill_paths = {skill("d", "asked for")}}) == Strings{"d=asked for"});
}

TEST_CASE_METHOD(Library, "settings add skills and leave some out") {
  for (const char* name : {"more/old-a", "more/old-b", "more/new", "agent/skills/off"}) skill(name, "x");
  user_file("settings.json", R"({"skills": ["~/mo*", "!old-*", "+../more/old-b", "-skills/off/SKILL.md"]})");
  CHECK(skills() == Strings{"new=x", "old-b=x"});
}

TEST_CASE_METHOD(Library, "a skill that cannot be loaded is named with the cause") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"---\nname: a\n---\n", "no description"},
      {"---\nname: a\n}\n---\n", "line 3"},
      {"---\ndescription: d\n", "no closing ---"},
      {"---\nname: a\"><b\ndescription: d\n---\n", "its name"},
      {"---\n" + std::string(5000, '[') + "\n---\n", "invalid front matter"},
  }));
  user_file("skills/a/SKILL.md", text);
  CHECK(skills().empty());
  CHECK_THAT(warned(), has_text("a/SKILL.md: ") && has_text(cause));
}

TEST_CASE_METHOD(Library, "commands expand to skills and templates") {
  const Path file = skill("agent/skills/pdf", "PDFs");
  user_file("prompts/fix.md", "The user's");
  project_file(".pi/prompts/fix.md", "---\r\nargument-hint: <file>\r\n---\r\nFix $1.\r\n");
  const Resources resources = load();
  CHECK(resources.expand(MarkedText("/fix 'a b'")).value().str() == "Fix a b.");
  CHECK(resources.templates.at(0).description == "Fix $1.");
  CHECK(resources.templates.at(0).argument_hint == "<file>");
  CHECK_THAT(resources.expand(MarkedText("/skill:pdf\nnow")).value().str(),
             has_text("\n\nSteps.\n</skill>\n\nnow") && !has_text("PDFs"));
  for (const char* text : {"fix", "/", "/fixed", "/skill:none"}) CHECK_FALSE(resources.expand(MarkedText(text)));
  fs::remove(file);
  CHECK_THROWS_WITH(resources.expand(MarkedText("/skill:pdf")), has_text("is gone"));
}

TEST_CASE("template arguments are quoted much as in a shell") {
  Strings arguments;
  for (const MarkedText& argument :
       split_template_arguments(MarkedText(R"( a  "b c" don't "" "say \"x\" \n" 'open end)"))) {
    arguments.push_back(argument.str());
  }
  CHECK(arguments == Strings{"a", "b c", "don't", "", R"(say "x" \n)", "'open", "end"});
}

TEST_CASE("placeholders are filled once") {
  const auto filled = [](std::string_view body, std::string_view arguments) {
    return fill_template(body, split_template_arguments(MarkedText(arguments))).str();
  };
  CHECK(filled("$1|$4|$@|$ARGUMENTS", "$2 b") == "$2||$2 b|$2 b");
  CHECK(filled("${1:-x}|${4:-y: z}|${@:2}|${@:1:2}|${@:9}", "a b c") == "a|y: z|b c|a b|");
  CHECK(filled("${@:-none} $HOME ${HOME} ${1 $", "") == "none $HOME ${HOME} ${1 $");
}

TEST_CASE("a template's arguments keep their origin") {
  const auto arguments = split_template_arguments(MarkedText("mine ").append("a b", Origin::Paste));
  CHECK(fill_template("Do $@${4:-!}", arguments) ==
        MarkedText("Do ", Origin::Template).append("mine ").append("a b", Origin::Paste).append("!", Origin::Template));
}

TEST_CASE_METHOD(Library, "what only pi can load is listed") {
  user_file("settings.json", R"({"packages": [{"source": "npm:x"}], "extensions": ["-builtin:mcp"]})");
  for (const char* name : {"a.ts", "b/index.ts", "native.so"}) user_file(Path("extensions") / name, "");
  CHECK(pi_only_resources(workspace, load_settings(workspace, warn)) == Strings{"npm:x", "a.ts", "b"});
}

}  // namespace piso
