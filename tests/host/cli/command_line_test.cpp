#include "cli/command_line.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/subcommands.hpp"
#include "support/catch.hpp"

namespace piso {
namespace {

using Words = std::vector<std::string>;

struct CommandLineRig {
  CommandLineRig() {
    vocabulary.subcommands.push_back({.name = "reflect", .flags = {{"steps", "", true}}, .plugin = "sleep"});
  }

  CommandLine parse(const Words& words) {
    return parse_command_line(words, vocabulary, "/project",
                              [&](const std::string& line) { warnings.push_back(line); });
  }
  std::string refusal(const Words& words) {
    try {
      parse(words);
    } catch (const Error& error) {
      return error.what();
    }
    return "accepted";
  }

  Vocabulary vocabulary{host_subcommands(), {{"agent", "", true, "sleep"}, {"plan", "", false, "planner"}}, true};
  Words warnings;
};

TEST_CASE_METHOD(CommandLineRig, "pi's two-letter flags are not -n with a value") {
  const CommandLine line = parse({"-ne", "-na", "-nt", "-n", "e", "-xt", "bash, write", "-e", "a.so", "-e", "/b.so"});
  CHECK(!line.plugins.discover);
  CHECK(line.trust == false);
  CHECK(line.options.tools == Words{});
  CHECK(line.options.session.name == "e");
  CHECK(line.options.excluded_tools == Words{"bash", "write"});
  CHECK(line.plugins.named == std::vector<Path>{"/project/a.so", "/b.so"});
}

TEST_CASE_METHOD(CommandLineRig, "prompts and values arrive as they were typed") {
  const std::string text = GENERATE("[a,b]", "- an item", "\"quoted\"", "a=b", "", "++", "%%", "{}");
  const CommandLine line = parse({"--append-system-prompt", text, text, "--system-prompt=" + text, "--", "--model"});
  CHECK(line.words == Words{text, "--model"});
  CHECK(line.options.appended_system_prompts == Words{text});
  CHECK(line.options.system_prompt == text);
}

TEST_CASE_METHOD(CommandLineRig, "a subcommand is the first word, and never follows -p or --") {
  CHECK(parse({"--agent", "list", "reflect", "--steps", "3"}).subcommand.value().name == "reflect");
  CHECK(parse({"reflect", "--steps", "-3", "-p", "list"}).subcommand_flags.at("steps") == "-3");
  CHECK(parse({"install", "a.so", "-l"}).subcommand_flags.contains("local"));
  CHECK(!parse({"-p", "list"}).subcommand);
  CHECK(!parse({"--", "list"}).subcommand);
  CHECK(!parse({"please", "list"}).subcommand);
}

TEST_CASE_METHOD(CommandLineRig, "the first pass does not take an unknown flag's value for a subcommand") {
  vocabulary = {host_subcommands()};
  const CommandLine line = parse({"--agent", "list", "-e", "a.so"});
  CHECK(!line.subcommand);
  CHECK(line.plugins.named.size() == 1);
}

TEST_CASE_METHOD(CommandLineRig, "host names beat plugin names, with a warning") {
  vocabulary.flags.push_back({"model", "", false, "greedy"});
  vocabulary.subcommands.push_back({.name = "list", .plugin = "greedy"});
  const CommandLine line = parse({"--model", "m", "--plan", "list"});
  CHECK(line.options.model == "m");
  CHECK(line.plugin_flags == FlagValues{{"plan", "true"}});
  CHECK(line.subcommand.value().plugin.empty());
  CHECK(warnings.size() == 2);
}

TEST_CASE_METHOD(CommandLineRig, "a mistake is named") {
  CHECK(contains(refusal({"--thinkng", "m"}), "did you mean --thinking?"));
  CHECK(contains(refusal({"--model"}), "--model needs a value"));
  CHECK(contains(refusal({"--mode", "xml"}), "xml"));
  CHECK(contains(refusal({"--print=yes"}), "takes no value"));
  CHECK(contains(refusal({"--fork", "a", "-c"}), "excludes"));
  CHECK(contains(refusal({"--session-id", "../x"}), "--session-id"));
  CHECK(contains(refusal({"--steps", "3"}), "unknown flag --steps"));
}

}  // namespace
}  // namespace piso
