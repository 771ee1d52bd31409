#include "runtime/runtime.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "core/tokens.hpp"
#include "providers/providers.hpp"
#include "runtime/builtin_commands.hpp"
#include "runtime/first_session.hpp"
#include "runtime/runtime_state.hpp"

namespace piso {
namespace {

bool has_command_named(const std::vector<CommandInfo>& commands, const std::string& name) {
  return std::ranges::find(commands, name, &CommandInfo::name) != commands.end();
}

/// No value unless the text is a command. A plugin's command or a template comes before a built-in one of its name.
std::optional<Disposition> run_if_command(Runtime& runtime, std::string_view text, const std::stop_token& stop) {
  const SlashCommand typed(text);
  if (typed.name.empty()) return std::nullopt;
  if (has_command_named(runtime.extensions().commands(), typed.name)) {
    const bool succeeded = runtime.extensions().run_command(typed.name, typed.arguments, stop);
    return succeeded ? Disposition::Handled : Disposition::CommandFailed;
  }
  // In print mode, a script's prompt is never taken for one of piso's own commands.
  const Mode mode = runtime.options().mode;
  const RuntimeCommand* const builtin = find_runtime_command(typed.name);
  if (builtin == nullptr || mode == Mode::Print || mode == Mode::Json) return std::nullopt;
  if (has_command_named(runtime.commands(), typed.name)) return std::nullopt;
  builtin->run(runtime, typed.arguments);
  return Disposition::Handled;
}

}  // namespace

Runtime::State::State(Workspace workspace, InstallTree tree, Log log, std::shared_ptr<Ui> ui)
    : process(std::move(workspace), std::move(tree), std::move(log), std::move(ui)),
      configuration(std::make_shared<Configuration>(Configuration{load_settings(process.workspace, process.warn())})),
      current(std::make_shared<OpenSession>(Session::in_memory({.cwd = process.workspace.cwd}))) {}

SessionStore Runtime::State::session_store() const {
  const Path flag = process.options.get().session.folder;
  return {.root = process.workspace.agent_dir / "sessions",
          .fixed_folder = flag.empty() ? configuration.get()->settings.session_dir : flag};
}

Scheduler::Mark Runtime::State::abort(std::string reason) {
  current.get()->control.abort(std::move(reason));
  return scheduler.stop_jobs();
}

void Runtime::State::close() {
  is_closed = true;
  // A change of session that is under way brings a session that is still open.
  for (auto open = current.get(); !open->control.is_closed() || !scheduler.is_idle(); open = current.get()) {
    open->control.close();
    scheduler.stop_jobs();
    open->control.wait_while_ending({});
    scheduler.wait_until_idle();
  }
}

void Runtime::State::replace_settings(Settings settings) {
  configuration.with([&](std::shared_ptr<const Configuration>& now) {
    now = std::make_shared<Configuration>(Configuration{std::move(settings), now->resources});
  });
}

Environment Runtime::State::shell_environment(const Session& session, const ModelSelection& models) {
  Environment variables{{"AI_AGENT", "piso"},
                        {"PI_CODING_AGENT", "true"},
                        {"PI_SESSION_ID", session.header().id},
                        {"PI_SESSION_FILE", session.file().string()},
                        {"PI_REASONING_LEVEL", std::string(name_of(models.thinking()))}};
  if (const auto model = models.current()) {
    variables["PI_PROVIDER"] = model->provider;
    variables["PI_MODEL"] = model->id;
  }
  return variables;
}

Runtime::Runtime(Workspace workspace, InstallTree tree, Log log, std::shared_ptr<Ui> ui)
    : state_(std::make_unique<State>(std::move(workspace), std::move(tree), std::move(log), std::move(ui))) {}

Runtime::~Runtime() { set_extensions(nullptr); }

// ---- Setting up

void Runtime::set_extensions(Extensions* extensions) {
  if (extensions == nullptr) {
    state_->close();
    models().disconnect();
  }
  state_->process.set_extensions(extensions);
}

void Runtime::configure(Options options) {
  state_->process.options.exchange(std::move(options));
  models().bind_flag_key();
  state_->current.get()->model.exchange(models().choose_for(*session(), models().current()));
}

std::shared_ptr<Ui> Runtime::set_ui(std::shared_ptr<Ui> ui) {
  auto former = state_->process.ui.exchange(std::move(ui));
  extensions().ui_changed();
  return former;
}

void Runtime::expect_request(const Options& options) {
  const std::string provider = !options.provider.empty() ? options.provider
                               : options.model.empty()   ? settings()->default_provider
                                                         : options.model.substr(0, options.model.find('/'));
  state_->warming_up = warm_up(models().registry().base_url_of(provider));
}

void Runtime::start(const std::function<void()>& opened) {
  if (const auto model = models().current(); model && !state_->warming_up.joinable()) {
    state_->warming_up = warm_up(model->base_url);
  }
  const SessionOptions wanted = options().session;
  const auto first = open_first_session(wanted, session_store(), workspace().cwd, warn());
  const auto placeholder = state_->current.get();
  const auto open = std::make_shared<OpenSession>(
      first, first->last_model() ? models().choose_for(*first, models().current()) : placeholder->model.get());
  // A plugin that sent these as it started meant them for the first prompt.
  for (MessagePtr& message : placeholder->control.take_next_prompt_messages()) {
    open->control.keep_for_next_prompt(std::move(message));
  }
  state_->current.exchange(open)->control.close();
  if (!wanted.name.empty()) first->append_name(wanted.name);
  if (opened) opened();
  state_->scheduler.perform([this](const std::stop_token& stop) {
    state_->is_started = true;
    state_->begin_session(SessionReason::Startup, {}, stop);
  });
  tools().check_names();
}

void Runtime::shutdown(const std::stop_token& stop) {
  state_->close();
  if (!state_->is_started.exchange(false)) return;
  bus().emit(event::SessionShutdown{SessionReason::Quit}, stop);
  session()->sync();
}

// ---- Its parts

const Workspace& Runtime::workspace() const { return state_->process.workspace; }
const InstallTree& Runtime::tree() const { return state_->process.tree; }
Options Runtime::options() const { return state_->process.options.get(); }
const Log& Runtime::log() const { return state_->process.log; }
EventBus& Runtime::bus() { return state_->process.bus; }
Extensions& Runtime::extensions() const { return state_->process.extensions(); }
ModelSelection& Runtime::models() { return state_->models; }
Toolbox& Runtime::tools() { return state_->tools; }
SessionStore Runtime::session_store() const { return state_->session_store(); }
std::shared_ptr<Ui> Runtime::ui() const { return state_->process.ui.get(); }
std::shared_ptr<Session> Runtime::session() const { return state_->session(); }
Warn Runtime::warn() const { return state_->process.warn(); }

std::shared_ptr<const Settings> Runtime::settings() const {
  const auto configuration = state_->configuration.get();
  return {configuration, &configuration->settings};
}

std::shared_ptr<const Resources> Runtime::resources() const {
  const auto configuration = state_->configuration.get();
  return {configuration, &configuration->resources};
}

void Runtime::change_setting(std::string_view dotted_key, const Json& value) {
  save_setting(workspace().agent_dir, dotted_key, value);
  const Warn already_said = [](const std::string&) {};
  state_->replace_settings(load_settings(workspace(), already_said));
}

std::string Runtime::system_prompt() { return state_->runner.system_prompt(*state_->current.get()); }

ContextUsage Runtime::context_usage() {
  const auto model = models().current();
  const auto open = state_->current.get();
  const Messages messages = open->session->messages();
  const std::int64_t preamble = messages.empty() ? 0 : estimate_tokens(system_prompt());
  return open->meter.with([&](ContextMeter& meter) {
    meter.update(messages);
    return ContextUsage{.tokens = meter.awaits_count() ? std::nullopt : std::optional(meter.tokens(preamble)),
                        .context_window = model ? model->context_window : 0};
  });
}

std::vector<CommandInfo> Runtime::commands() const {
  std::vector<CommandInfo> commands = extensions().commands();
  const auto found = resources();
  for (const PromptTemplate& prompt : found->templates) {
    commands.push_back({prompt.name, prompt.description, "prompt", prompt.file, prompt.argument_hint});
  }
  for (const Skill& skill : found->skills) {
    commands.push_back({"skill:" + skill.name, skill.description, "skill", skill.file});
  }
  return commands;
}

// ---- Input

Disposition Runtime::submit(Prompt prompt, const std::stop_token& stop,
                            const std::function<void(Disposition)>& accepted) {
  if (const auto disposition = run_if_command(*this, prompt.text.str(), stop)) {
    if (accepted) accepted(*disposition);
    return *disposition;
  }
  const FifoLock::Hold hold(state_->input_order, stop);
  return state_->runner.submit(state_->current.get(), std::move(prompt), stop, accepted);
}

Disposition Runtime::enqueue(Prompt prompt, const std::stop_token& stop) {
  if (const SlashCommand typed(prompt.text.str()); has_command_named(extensions().commands(), typed.name)) {
    throw Error("/{} is a plugin's command and cannot be queued: send it as a prompt", typed.name);
  }
  const FifoLock::Hold hold(state_->input_order, stop);
  return state_->runner.enqueue(*state_->current.get(), std::move(prompt), stop);
}

void Runtime::send(Prompt prompt) { state_->runner.send(state_->current.get(), std::move(prompt)); }

void Runtime::send(CustomMessage message, CustomDelivery delivery) {
  state_->runner.send(state_->current.get(), std::move(message), delivery);
}

QueuedTexts Runtime::queued() const { return state_->current.get()->control.queued(); }
WithdrawnTexts Runtime::clear_queue() { return state_->runner.clear_queue(*state_->current.get()); }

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

bool Runtime::is_running() const {
  const RunPhase phase = state_->current.get()->control.phase();
  return phase == RunPhase::Running || phase == RunPhase::Stopping;
}

bool Runtime::is_compacting() const { return state_->runner.is_compacting(); }
bool Runtime::is_idle() const { return !is_running() && !is_compacting(); }
RunOutcome Runtime::last_outcome() const { return state_->current.get()->control.last_outcome(); }

RunOutcome Runtime::wait_until_idle(const std::stop_token& stop) {
  // A run that has just been admitted is on the scheduler only a moment later.
  while (state_->scheduler.wait_until_idle(stop) && is_running() && !stop.stop_requested()) std::this_thread::yield();
  return last_outcome();
}

void Runtime::abort(std::string reason) { state_->abort(std::move(reason)); }

void Runtime::abort_and_wait() {
  const auto open = state_->current.get();
  state_->scheduler.wait_for_jobs(state_->abort({}));
  open->control.wait_while_ending({});
}

void Runtime::abort_retry() {
  if (state_->current.get()->control.is_waiting_to_retry()) abort();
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
