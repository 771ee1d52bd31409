// Gives a session its agent's memory, and turns finished conversation into more of it in the background.
//
// This file only connects the parts of session/ to the host's events. SessionMemory puts memory into the prompt,
// Remembering changes it during the session, and Triggers decides when to reflect. A reflection runs in another
// process, as `piso reflect` (reflection/run.cpp), and Notices then shows the user what it has learned.
#include <optional>

#include <piso/plugin.hpp>

#include "agent/project.hpp"
#include "commands/memory_command.hpp"
#include "commands/subcommands.hpp"
#include "memory/sync.hpp"
#include "reflection/mock.hpp"
#include "session/notices.hpp"
#include "session/session_memory.hpp"
#include "session/tools.hpp"
#include "session/triggers.hpp"
#include "support/time.hpp"

namespace sleeptime {
namespace {

namespace event = piso::sdk::event;
using piso::sdk::CommandRun;

class Sleeptime {
 public:
  explicit Sleeptime(Host host)
      : host_(host), settings_(Settings::read(host)), triggers_(host, settings_), notices_(host) {
    add_subcommands(host, settings_);
    add_commands();
    host.models().answer_for_mock(answer_as_mock);

    host.on<event::SessionStart>([this](auto&) { open_session(); });
    with_memory<event::ResourcesDiscover>([this](event::ResourcesDiscover& resources) {
      if (const Path folder = memory_->skills_folder(); !folder.empty()) resources.add_skill_paths({folder});
    });
    with_memory<event::SessionTree>([this](auto&) { memory_->restore(); });
    with_memory<event::TurnStart>([this](auto&) { memory_->send_update(); });
    with_memory<event::SessionCompact>([this](auto&) { memory_->move_to_latest(); });

    host.on<event::Input>([this](event::Input& input) {
      if (!input.from_plugin() && !request_ms_ && asks_to_remember(input.text())) note_request();
    });
    host.on<event::AgentSettled>([this](auto&) { notices_.show_news(); });
    triggers_.on_result([this] { notices_.show_news(); });
  }

 private:
  template <typename Kind, typename Handler>
  void with_memory(Handler handler) {
    host_.on<Kind>([this, handler](Kind& event) {
      if (memory_) handler(event);
    });
  }

  Agent choose_agent() const {
    const std::optional<std::string> kept = SessionMemory::agent_of(host_);
    if (!kept) return Agent::of_flag(host_);
    if (host_.commands().flag("agent").value_or(*kept) != *kept) {
      host_.ui().warn(fmt::format("this session keeps its agent, {}; --agent is for new ones", *kept));
    }
    return {host_.info().agent_dir, *kept};
  }

  void open_session() {
    memory_.reset();
    remembering_.reset();
    notices_.close_session();
    triggers_.close_session();
    const Agent agent = choose_agent();
    const piso::sdk::SessionInfo session = host_.session().info();
    const Path cwd = host_.info().cwd;
    const Project project = session.saved ? enter_project(agent, cwd) : find_project(agent, cwd);
    if (session.saved) {
      // First, so that nothing that is said is lost while memory itself is broken.
      const std::string key = triggers_.open_session(agent, session, project.key);
      ensure_memory(agent);
      remembering_.emplace(host_, agent, settings_, key, project, [this, agent] {
        if (!remote_url(agent).empty()) triggers_.launcher().start_sync(agent);
      });
      host_.tools().add(remember_tool(*remembering_));
      host_.tools().add(recall_tool(host_, agent, key));
    }
    SessionMemory memory(host_, agent, project);
    memory.restore();
    memory_ = std::move(memory);
    if (session.saved) notices_.open_session(agent);
  }

  void note_request() {
    request_ms_ = now_ms();
    // Only now, because this event carries all the messages of the run, and most sessions have no such request.
    if (!std::exchange(awaits_run_ends_, true)) host_.on<event::AgentEnd>([this](auto&) { store_requests(); });
  }

  /// At the end of a run, so that an agent which calls `remember` itself is first, and hears that it was stored.
  void store_requests() try {
    const std::optional<std::int64_t> since_ms = std::exchange(request_ms_, std::nullopt);
    if (!since_ms || !remembering_ || !settings_.has_checks) return;
    if (const std::string report = remembering_->store_requests(*since_ms); !report.empty()) host_.ui().notify(report);
  } catch (const piso::sdk::Error& error) {
    host_.ui().warn(fmt::format("what you asked to remember is left to the next reflection: {}", error.what()));
  }

  /// What goes wrong in these is the user's mistake, or memory's state, and no fault of the plugin.
  template <typename Handler>
  void add_command(std::string_view name, std::string_view description, Handler handler) {
    host_.commands().add(name, description, [this, handler](const CommandRun& run) {
      try {
        handler(run);
      } catch (const piso::sdk::Error& error) {
        host_.ui().error(error.what());
      }
    });
  }

  void add_commands() {
    add_command("reflect", "Turn the conversation so far into memory, with an optional instruction",
                [this](const CommandRun& run) { triggers_.launcher().start_by_hand(choose_agent(), run.arguments); });
    add_command("memory", "See or change memory: status, tree, show, log, why, forget, undo, review",
                [this](const CommandRun& run) {
                  host_.ui().notify(run_memory_action({host_, choose_agent(), settings_, words_of(run.arguments)}));
                });
    add_command("sleeptime", "Show or set when the agent reflects: a trigger, a number of steps, or both",
                [this](const CommandRun& run) {
                  std::optional<std::string> trigger;
                  std::optional<std::string> steps;
                  for (const std::string& word : words_of(run.arguments)) {
                    if (word == "--trigger" || word == "--steps") continue;
                    if (word.find_first_of("0123456789") == std::string::npos) {
                      trigger = word;
                    } else {
                      steps = word;
                    }
                  }
                  host_.ui().notify(configure_sleeptime(host_, choose_agent(), settings_, trigger, steps));
                });
  }

  Host host_;
  Settings settings_;
  Triggers triggers_;
  Notices notices_;
  std::optional<SessionMemory> memory_;
  std::optional<Remembering> remembering_;
  std::optional<std::int64_t> request_ms_;  ///< When this run's first "Remember that ..." was typed.
  bool awaits_run_ends_ = false;
};

}  // namespace
}  // namespace sleeptime

PISO_PLUGIN(sleeptime::Sleeptime, "1.1.0", "Turns finished conversation into git-backed memory in the background")
