#include "runtime/runtime.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "core/tokens.hpp"
#include "providers/providers.hpp"
#include "runtime/first_session.hpp"
#include "runtime/runtime_state.hpp"

namespace piso {
namespace {

Warn log_and_show(const Log& log, const Replaceable<Ui>& ui) {
  return [&log, &ui](const std::string& line) {
    log.warn(line);
    ui.get()->notify(line, Severity::Warning);
  };
}

}  // namespace

Runtime::State::State(Runtime& runtime, Workspace workspace, InstallTree tree, Log log, std::shared_ptr<Ui> ui)
    : runtime(runtime),
      workspace(std::move(workspace)),
      tree(std::move(tree)),
      log(std::move(log)),
      ui(std::move(ui)),
      settings(std::make_shared<Settings>(load_settings(this->workspace, log_and_show(this->log, this->ui)))),
      resources(std::make_shared<Resources>()),
      session(Session::in_memory({.cwd = this->workspace.cwd})),
      tools(runtime),
      runner(runtime, scheduler),
      scheduler(log_and_show(this->log, this->ui)) {}

Runtime::Runtime(Workspace workspace, InstallTree tree, Log log, std::shared_ptr<Ui> ui)
    : state_(std::make_unique<State>(*this, std::move(workspace), std::move(tree), std::move(log), std::move(ui))) {
  state_->models.emplace(*this);
}

Runtime::~Runtime() { set_extensions(nullptr); }

// ---- Setting up

void Runtime::set_extensions(Extensions* extensions) {
  if (extensions == nullptr) {
    state_->runner.close();
    abort();
    state_->scheduler.wait_until_idle();
    models().disconnect();
  }
  state_->extensions = extensions != nullptr ? extensions : &state_->no_extensions;
  state_->bus.set_handlers(extensions);
}

void Runtime::configure(Options options) {
  state_->options = std::move(options);
  models().choose_for_session();
}

std::shared_ptr<Ui> Runtime::set_ui(std::shared_ptr<Ui> ui) { return state_->ui.exchange(std::move(ui)); }

void Runtime::start(const std::function<void()>& opened) {
  if (const auto model = models().current()) state_->warming_up = warm_up(*model);
  const SessionOptions& wanted = options().session;
  state_->session.exchange(open_first_session(wanted, session_store(), workspace().cwd, warn()));
  if (session()->last_model()) models().choose_for_session();
  if (!wanted.name.empty()) session()->append_name(wanted.name);
  if (opened) opened();
  state_->started = true;
  state_->scheduler.perform([this](const std::stop_token& stop) { state_->begin_session("startup", {}, stop); });
  tools().check_names();
}

void Runtime::shutdown(const std::stop_token& stop) {
  state_->runner.close();
  abort();
  state_->scheduler.wait_until_idle();
  if (!std::exchange(state_->started, false)) return;
  bus().emit(event::SessionShutdown{"quit"}, stop);
  session()->sync();
}

// ---- Its parts

const Workspace& Runtime::workspace() const { return state_->workspace; }
const InstallTree& Runtime::tree() const { return state_->tree; }
const Options& Runtime::options() const { return state_->options; }
const Log& Runtime::log() const { return state_->log; }
EventBus& Runtime::bus() { return state_->bus; }
Extensions& Runtime::extensions() const { return *state_->extensions; }
ModelSelection& Runtime::models() { return *state_->models; }
Toolbox& Runtime::tools() { return state_->tools; }
std::shared_ptr<Ui> Runtime::ui() const { return state_->ui.get(); }
std::shared_ptr<Session> Runtime::session() const { return state_->session.get(); }
std::shared_ptr<const Settings> Runtime::settings() const { return state_->settings.get(); }
std::shared_ptr<const Resources> Runtime::resources() const { return state_->resources.get(); }
Warn Runtime::warn() const { return log_and_show(state_->log, state_->ui); }

SessionStore Runtime::session_store() const {
  const Path& flag = options().session.folder;
  return {.root = workspace().agent_dir / "sessions", .fixed_folder = flag.empty() ? settings()->session_dir : flag};
}

void Runtime::change_setting(std::string_view dotted_key, const Json& value) {
  save_setting(workspace().agent_dir, dotted_key, value);
  const Warn already_said = [](const std::string&) {};
  state_->settings.exchange(std::make_shared<Settings>(load_settings(workspace(), already_said)));
}

std::string Runtime::system_prompt() { return state_->runner.system_prompt(); }

ContextUsage Runtime::context_usage() {
  const auto model = models().current();
  const Messages messages = session()->messages();
  const std::int64_t preamble = messages.empty() ? 0 : estimate_tokens(system_prompt());
  const std::lock_guard lock(state_->meter_mutex);
  ContextMeter& meter = state_->meter;
  meter.update(messages);
  return {.tokens = meter.awaits_count() ? std::nullopt : std::optional(meter.tokens(preamble)),
          .context_window = model ? model->context_window : 0};
}

std::vector<CommandInfo> Runtime::commands() const {
  std::vector<CommandInfo> commands = extensions().commands();
  const auto found = resources();
  for (const PromptTemplate& prompt : found->templates) {
    commands.push_back({prompt.name, prompt.description, "prompt", prompt.file});
  }
  for (const Skill& skill : found->skills) {
    commands.push_back({"skill:" + skill.name, skill.description, "skill", skill.file});
  }
  return commands;
}

// ---- Input

Disposition Runtime::submit(Prompt prompt, const std::stop_token& stop,
                            const std::function<void(Disposition)>& accepted) {
  return state_->runner.submit(std::move(prompt), stop, accepted);
}
Disposition Runtime::enqueue(Prompt prompt, const std::stop_token& stop) {
  return state_->runner.enqueue(std::move(prompt), stop);
}
void Runtime::send(Prompt prompt) { state_->runner.send(std::move(prompt)); }
void Runtime::send(CustomMessage message, CustomDelivery delivery) {
  state_->runner.send(std::move(message), delivery);
}
QueuedTexts Runtime::queued() const { return state_->runner.queued(); }
WithdrawnTexts Runtime::clear_queue() { return state_->runner.clear_queue(); }

BashExecution Runtime::run_bash(const std::string& command, bool exclude_from_context,
                                const std::function<void(std::string_view)>& on_output, const std::stop_token& stop) {
  const auto asked_in = session();
  auto given = bus().emit(event::UserBash{command, exclude_from_context, workspace().cwd.string()}, stop).result;
  if (given && on_output) on_output(given->output);
  BashExecution run = given ? *given : run_user_command(*tools().shell(), command, workspace().cwd, on_output, stop);
  run.command = command;
  run.exclude_from_context = exclude_from_context;

  // During a run it must not come between a tool call and its result.
  if (is_running()) {
    state_->scheduler.post([asked_in, run](const std::stop_token&) { asked_in->append_message(make_message(run)); },
                           Scheduler::When::BetweenTurns);
  } else {
    asked_in->append_message(make_message(run));
  }
  return run;
}

// ---- The run

bool Runtime::is_running() const { return state_->runner.is_running(); }
bool Runtime::is_compacting() const { return state_->runner.is_compacting(); }
bool Runtime::is_idle() const { return !is_running() && !is_compacting(); }
void Runtime::abort(std::string reason) { state_->runner.abort(std::move(reason)); }

RunOutcome Runtime::last_outcome() const { return state_->runner.last_outcome(); }

RunOutcome Runtime::wait_until_idle() {
  state_->scheduler.wait_until_idle();
  return last_outcome();
}

void Runtime::abort_retry() {
  if (state_->runner.is_waiting_to_retry()) abort();
}

// ---- Entries

void Runtime::set_session_name(const std::string& name) {
  constexpr std::size_t kMaxNameBytes = 1000;
  const std::string line = one_line(name, kMaxNameBytes);
  session()->append_name(line);
  bus().emit(event::SessionInfoChanged{line});
}

std::string Runtime::append_entry(const std::string& custom_type, const RawJson& data) {
  const auto current = session();
  std::string id = current->append_custom(custom_type, data);
  if (auto entry = current->entry(id)) bus().emit(event::EntryAppended{custom_type, std::move(entry->json)});
  return id;
}

}  // namespace piso
