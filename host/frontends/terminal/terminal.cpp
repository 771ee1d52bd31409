// The interactive session. One thread reads keys and draws; it never waits for a model, a plugin or the disk.
//
// That thread owns the Scene. KeyBindings turns a key into a change of the scene, or into a task for the TaskQueue,
// whose thread calls the runtime. News comes back through the Mailbox: the runtime's events by way of SessionFeed, and
// plugins' requests by way of TerminalUi.
#include <fmt/core.h>

#include "base/utility.hpp"
#include "frontends/frontends.hpp"
#include "frontends/terminal/editor/file_finder.hpp"
#include "frontends/terminal/key_bindings.hpp"
#include "frontends/terminal/session_feed.hpp"
#include "frontends/terminal/welcome.hpp"

namespace piso {
namespace terminal {
namespace {

constexpr Millis kFrameGap{16};
constexpr Millis kSpinnerTick{100};

/// The commands that typing `/` offers.
std::vector<CommandInfo> offered_commands(const Runtime& runtime) {
  std::vector<CommandInfo> commands = all_commands(runtime);
  if (!runtime.settings()->completes_skills) {
    std::erase_if(commands, [](const CommandInfo& command) { return command.source == "skill"; });
  }
  return commands;
}

class InteractiveSession {
 public:
  InteractiveSession(Runtime& runtime, TerminalUi& ui, std::stop_token stop)
      : runtime_(runtime),
        ui_(ui),
        stop_(std::move(stop)),
        scene_({.cwd = runtime.workspace().cwd,
                .commands = [this] { return offered_commands(runtime_); },
                .request_files = [this](std::string_view query,
                                        bool starts_mention) { files_.find(std::string(query), starts_mention); },
                .request_suggestions = [this](std::string_view text) { feed_.request_suggestions(text); },
                .menu_height = [this] { return runtime_.settings()->completion_rows; }},
               [this](Renderable item) {
                 item.width = scene_.tty.size().columns - 2;
                 return feed_.render(std::move(item));
               }) {}

  int run(TerminalOptions options) {
    // However this ends, nobody may go on waiting for the screen.
    const ScopeExit release_waiters([this] {
      ui_.mailbox().close();
      scene_.dialogs.clear();
      tasks_.stop_current();
    });
    const std::stop_callback on_signal(stop_, [this] { ui_.post([](Scene& scene) { scene.wants_to_quit = true; }); });
    begin(std::move(options));
    while (!scene_.has_ended) step();
    scene_.draw();
    if (failure_) std::rethrow_exception(failure_);
    return 0;
  }

 private:
  void begin(TerminalOptions options) {
    const bool is_quiet = runtime_.settings()->quiet_startup && !runtime_.options().verbose;
    const Renderable header{Renderable::Kind::Header, "", {}, scene_.tty.size().columns};
    if (!is_quiet) scene_.transcript.add(banner_item(feed_.render(header)));
    scene_.facts = SessionFacts::at_start(runtime_);
    feed_.apply_settings();
    ui_.mailbox().deliver(scene_);
    scene_.draw();

    tasks_.add({"Starting", [this, is_quiet, picks = options.pick_session](const std::stop_token& stop) {
                  const CommandCall call{runtime_, ui_, "", stop};
                  if (open_session(call, picks)) return finish_welcome(call, is_quiet);
                  tasks_.withdraw();
                  ui_.post([](Scene& scene) { scene.wants_to_quit = true; });
                }});
    for (Prompt& prompt : options.prompts) {
      prompt.delivery = Delivery::FollowUp;
      tasks_.add({"Working", [this, prompt](const std::stop_token& stop) { run_typed(runtime_, ui_, prompt, stop); },
                  prompt.text});
    }
  }

  bool open_session(const CommandCall& call, bool picks) try {
    if (picks) {
      const std::optional<Path> file = pick_session(call);
      if (!file) return false;
      Options options = runtime_.options();
      options.session.open = *file;
      runtime_.configure(std::move(options));
    }
    runtime_.start([this] { feed_.show_session(""); });
    ui_.post([](Scene& scene) { scene.composer.refresh_commands(); });
    return true;
  } catch (const std::exception&) {
    failure_ = std::current_exception();
    return false;
  }

  void step() {
    // News waits for the next frame, so that a fast stream costs little. A key never waits.
    const Instant now = SteadyClock::now();
    const bool is_resting = now < next_frame_;
    const bool spins = scene_.activity.is_busy() && scene_.dialogs.empty();
    const auto deadline = is_resting ? next_frame_ : spins ? std::optional(now + kSpinnerTick) : std::nullopt;
    const std::vector<KeyPress> keys = scene_.tty.wait(is_resting ? -1 : ui_.mailbox().fd(), deadline);

    const bool had_news = ui_.mailbox().deliver(scene_);
    for (const KeyPress& key : std::exchange(scene_.filtered_keys, {})) bindings_.press(key);
    for (const KeyPress& key : keys) {
      if (!bindings_.is_for_editor(key) || !feed_.filter_key(key)) bindings_.press(key);
    }
    feed_.update_footer(scene_);
    if (scene_.tty.is_closed() || (is_shutdown_requested_ && runtime_.is_idle())) scene_.wants_to_quit = true;
    if (scene_.wants_to_quit && !std::exchange(is_quitting_, true)) quit();
    scene_.draw();
    if (had_news) next_frame_ = SteadyClock::now() + kFrameGap;
  }

  void quit() {
    scene_.dialogs.clear();
    tasks_.withdraw();
    tasks_.stop_current();
    runtime_.abort();
    tasks_.add({"Leaving", [this](const std::stop_token&) {
                  const ScopeExit end([this] { ui_.post([](Scene& scene) { scene.has_ended = true; }); });
                  runtime_.shutdown(stop_);
                  const auto session = runtime_.session();
                  if (session->file().empty() || !fs::exists(session->file())) return;
                  const bool is_stored =
                      session->file().parent_path() == runtime_.session_store().folder_for(runtime_.workspace().cwd);
                  if (is_stored) ui_.notify("To go on: piso --session " + session->header().id, Severity::Info);
                }});
  }

  Runtime& runtime_;
  TerminalUi& ui_;
  std::stop_token stop_;
  std::exception_ptr failure_;
  std::atomic<bool> is_shutdown_requested_ = false;
  bool is_quitting_ = false;
  Instant next_frame_;
  Scene scene_;
  SessionFeed feed_{runtime_, ui_};
  EventBus::Observation shutdown_watch_{runtime_.bus(), [this](const Event& event) {
                                          if (!std::holds_alternative<event::ShutdownRequested>(event)) return;
                                          is_shutdown_requested_ = true;
                                          ui_.post([](Scene&) {});
                                        }};
  FileFinder files_{runtime_.workspace().cwd,
                    [this](FileFinder::Files found) {
                      ui_.post([found = std::move(found)](Scene& scene) { scene.composer.set_files(found); });
                    },
                    runtime_.warn()};
  TaskQueue tasks_{ui_};
  KeyBindings bindings_{runtime_, ui_, scene_, tasks_};
};

}  // namespace
}  // namespace terminal

int run_terminal(Runtime& runtime, TerminalOptions options, const std::stop_token& stop) {
  const auto ui = std::make_shared<terminal::TerminalUi>();
  const std::shared_ptr<Ui> previous = runtime.set_ui(ui);
  const ScopeExit restore_ui([&] { runtime.set_ui(previous); });
  return terminal::InteractiveSession(runtime, *ui, stop).run(std::move(options));
}

}  // namespace piso
