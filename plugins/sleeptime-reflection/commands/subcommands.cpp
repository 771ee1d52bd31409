#include "commands/subcommands.hpp"

#include "commands/memory_command.hpp"
#include "commands/search.hpp"
#include "reflection/run.hpp"
#include "session/news.hpp"

namespace sleeptime {
namespace {

using piso::sdk::SubcommandRun;

void expect_only_flags(const SubcommandRun& run) {
  if (!run.arguments.empty()) fail("\"{}\" is not understood here; --help shows the flags", run.arguments.front());
}

int reflect_command(Host host, const Settings& settings, const SubcommandRun& run) {
  expect_only_flags(run);
  RunRequest request{.instruction = run.flag("instruction").value_or("")};
  request.retries_refused = run.flag("retry").has_value();
  if (run.flag("automatic")) request.occasion = Occasion::Trigger;
  if (run.flag("after-session")) request.occasion = Occasion::AfterSession;
  if (const auto file = run.flag("from")) request.old_session = fs::absolute(*file);
  // Started by a session, it has that session's model as its --model, which must not outrank the setting.
  request.prefers_flag_model = host.commands().flag("model") && !host.info().background;
  const auto report = [&](const Outcome& outcome) {
    run.print(fmt::format("{}{}{}\n", name_of(outcome.result), outcome.detail.empty() ? "" : ": ", outcome.detail));
    host.processes().report_progress({{"result", name_of(outcome.result)}, {"detail", outcome.detail}});
  };
  const Agent agent = Agent::of_flag(host);
  const bool is_watched = !host.info().background && !run.flag("automatic") && !run.flag("after-session");
  if (is_watched) begin_news(agent);
  const bool succeeded = run_reflection(host, agent, settings, request, report, run.stop);
  // Not on stdout, whose lines scripts read.
  if (const auto news = is_watched ? take_news(agent, "piso memory") : piso::sdk::Lines(); !news.empty()) {
    run.print_error(piso::sdk::plain_text(news) + '\n');
  }
  return succeeded ? 0 : 1;
}

int sleeptime_command(Host host, const Settings& settings, const SubcommandRun& run) {
  expect_only_flags(run);
  run.print(configure_sleeptime(host, Agent::of_flag(host), settings, run.flag("trigger"), run.flag("steps")) + '\n');
  return 0;
}

int memory_command(Host host, const Settings& settings, const SubcommandRun& run) {
  Strings words = run.arguments;
  for (const auto& [flag, value] : run.flags.members()) words.push_back("--" + flag);
  run.print(run_memory_action({host, Agent::of_flag(host), settings, words}));
  return 0;
}

int search_command(Host host, const Settings&, const SubcommandRun& run) {
  const std::string found = search_conversations(host, Agent::of_flag(host), words_of(join(run.arguments, " ")));
  if (found.empty()) {
    run.print_error("Nothing matches.\n");
  } else {
    run.print(found);
  }
  return 0;
}

int chat_command(Host host, const Settings&, const SubcommandRun& run) {
  const Path file = Agent::of_flag(host).standing_conversation();
  make_folder(file.parent_path());
  return run.start_frontend(file.native());
}

}  // namespace

std::string configure_sleeptime(const Host& host, const Agent& agent, const Settings& shared,
                                const std::optional<std::string>& trigger, const std::optional<std::string>& steps) {
  if (trigger || steps) save_trigger(host, agent, shared, trigger, steps);
  return shared.of_agent(host, agent).json().pretty();
}

void add_subcommands(Host host, const Settings& settings) {
  const piso::sdk::Commands commands = host.commands();
  const auto bound = [&](auto command) { return std::bind_front(command, host, settings); };
  commands.add_flag({"agent", "Use the memory of this agent", true},
                    [](const std::string& id) { std::ignore = Agent({}, id); });
  commands.add_subcommand({.name = "chat",
                           .description = "Go on with the agent's one standing conversation",
                           .usage = "[PROMPT...]",
                           .run = bound(chat_command)});
  commands.add_subcommand(
      {.name = "reflect",
       .description = "Turn unreflected conversation into memory now",
       .flags = {{"instruction", "What to look for", true},
                 {"from", "Learn from this session file, from its beginning", true},
                 {"retry", "Also read the messages that the model kept refusing"},
                 {"automatic", "Keep to the limits of an automatic run"},
                 {"after-session", "The same, if a session in the terminal has ended; that one is read first"}},
       .run = bound(reflect_command)});
  commands.add_subcommand({.name = "sleeptime",
                           .description = "Show or set when the agent reflects",
                           .flags = {{"trigger", "compaction-event, step-count or off", true},
                                     {"steps", "The replies between two step-count runs", true}},
                           .run = bound(sleeptime_command)});
  commands.add_subcommand({.name = "memory",
                           .description = "See, trace and change what the agent has learned",
                           .usage = memory_usage(),
                           .flags = {{"accept", "With review: merge what is held"}, {"reject", "With review: drop it"}},
                           .run = bound(memory_command)});
  commands.add_subcommand(
      {.name = "search", .description = "Search past conversations", .usage = "WORD...", .run = bound(search_command)});
}

}  // namespace sleeptime
