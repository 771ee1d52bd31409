#include "runtime/model_selection.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "providers/providers.hpp"
#include "providers/sign_in/tokens.hpp"

namespace piso {
namespace {

constexpr std::string_view kNoModel =
    "no model is configured: set a key such as ANTHROPIC_API_KEY or OPENAI_API_KEY, use /login or piso auth, or "
    "describe a server in models.json; --model mock tries piso offline";

ModelInfo required_in(const SessionModel& model) {
  if (!model.info) throw Error("{}", model.why_none.empty() ? kNoModel : std::string_view(model.why_none));
  return *model.info;
}

bool is_same_model(const std::optional<ModelInfo>& one, const ModelInfo& other) {
  return one && one->reference() == other.reference();
}

}  // namespace

ModelSelection::ModelSelection(ProcessState& process, const CurrentConfiguration& configuration,
                               const CurrentSession& session)
    : process_(process),
      configuration_(configuration),
      session_(session),
      registry_(process.workspace.agent_dir, process.warn()),
      redactor_(process.workspace.agent_dir) {}

std::optional<ModelInfo> ModelSelection::current() const { return state().info; }

ModelInfo ModelSelection::required() const { return required_in(state()); }

void ModelSelection::require_credentials(const ModelInfo& model) const {
  if (!registry_.has_credentials(model)) registry_.credentials(model);  // Throws the reason.
}

Credentials ModelSelection::credentials_for(const ModelInfo& model, const std::stop_token& stop) {
  Credentials credentials = registry_.credentials(model, stop);
  if (credentials.is_sign_in) credentials.api_key = access_token(process_.workspace.agent_dir, model.provider, stop);
  redactor_.add(credentials.api_key);
  for (const auto& [name, value] : credentials.headers) redactor_.add_header(name, value);
  return credentials;
}

void ModelSelection::select(const ModelChoice& choice, const std::string& source) {
  SessionModel next{.info = choice.model, .connection = connect(choice.model)};
  next.wanted_thinking = state().wanted_thinking;
  const SessionModel previous = session_.get()->model.exchange(std::move(next));
  set_thinking(choice.thinking.value_or(previous.wanted_thinking));
  process_.bus.emit(event::ModelChanged{choice.model});
  process_.bus.emit(event::ModelSelect{choice.model, previous.info, source});
}

std::optional<ModelInfo> ModelSelection::cycle(int step) {
  const std::vector<ModelChoice> choices = candidates();
  const auto now = current();
  const auto place = std::ranges::find(choices, now ? now->reference() : "",
                                       [](const ModelChoice& choice) { return choice.model.reference(); });
  if (std::ssize(choices) <= (place == choices.end() ? 0 : 1)) return std::nullopt;
  const auto next =
      place == choices.end() ? 0 : (place - choices.begin() + step + std::ssize(choices)) % std::ssize(choices);
  select(choices[next], "cycle");
  return choices[next].model;
}

std::vector<std::string> ModelSelection::scope() const {
  const std::vector<std::string> flag = process_.options.get().model_scope;
  return flag.empty() ? configuration_.get()->settings.enabled_models : flag;
}

bool ModelSelection::is_scoped() const { return !scope().empty(); }

std::vector<ModelChoice> ModelSelection::candidates() const {
  if (is_scoped()) return registry_.match(scope());
  std::vector<ModelChoice> choices;
  for (ModelInfo& model : registry_.available()) choices.push_back({std::move(model)});
  return choices;
}

ThinkingLevel ModelSelection::thinking() const {
  return session_.get()->model.with([](const SessionModel& model) {
    return model.info ? model.info->clamp(model.wanted_thinking) : ThinkingLevel::Off;
  });
}

void ModelSelection::set_thinking(ThinkingLevel level) {
  const ThinkingLevel previous = thinking();
  session_.get()->model.with([&](SessionModel& model) { model.wanted_thinking = level; });
  record();
  const ThinkingLevel now = thinking();
  if (now == previous) return;
  process_.bus.emit(event::ThinkingLevelChanged{now});
  process_.bus.emit(event::ThinkingLevelSelect{now, previous});
}

std::optional<ThinkingLevel> ModelSelection::cycle_thinking() {
  const auto model = current();
  if (!model || !model->reasoning) return std::nullopt;
  const std::vector<ThinkingLevel> levels = model->thinking_levels();
  const auto higher = std::ranges::upper_bound(levels, thinking());
  set_thinking(higher != levels.end() ? *higher : levels.front());
  return thinking();
}

std::shared_ptr<Model> ModelSelection::connect(ModelInfo info) {
  const auto configuration = configuration_.get();
  const Settings& settings = configuration->settings;
  if (settings.block_images) info.accepts_images = false;
  info.thinking_budgets = settings.thinking_budgets;
  if (auto model = process_.extensions().make_model(info)) return model;
  require_credentials(info);
  return make_model(info,
                    {.credentials = [this, info](const std::stop_token& stop) { return credentials_for(info, stop); },
                     .idle_timeout = settings.http_idle_timeout,
                     .proxy = settings.http_proxy,
                     .mock_responder =
                         [this](const ModelRequest& request, const std::stop_token& stop) {
                           return process_.extensions().answer_for_mock(request, stop);
                         },
                     .debug = debug_log()});
}

std::function<void(const std::string&)> ModelSelection::debug_log() {
  const std::string value = environment_variable("PISO_DEBUG");
  if (value.empty() || value == "0") return {};
  return [this](const std::string& line) { process_.log.info(redactor_.redact(line)); };
}

std::shared_ptr<Model> ModelSelection::connect_for_one_call(ModelInfo info) {
  return info.api == "mock" && is_same_model(current(), info) ? connection() : connect(std::move(info));
}

std::shared_ptr<Model> ModelSelection::connection() {
  const auto open = session_.get();
  if (auto standing = open->model.with([](const SessionModel& model) { return model.connection; })) return standing;
  const ModelInfo info = required_in(open->model.get());
  auto made = connect(info);
  open->model.with([&](SessionModel& model) {
    if (!model.connection && is_same_model(model.info, info)) model.connection = made;
  });
  return made;
}

void ModelSelection::disconnect() {
  session_.get()->model.with([](SessionModel& model) { model.connection.reset(); });
}

std::optional<ModelChoice> ModelSelection::choice_of_flags() const {
  const Options options = process_.options.get();
  if (options.model.empty()) return std::nullopt;
  return registry_.resolve(options.model, options.provider);
}

std::optional<ModelChoice> ModelSelection::choice_of_session(const Session& session) const {
  const auto last = session.last_model();
  if (!last) return std::nullopt;
  try {
    ModelChoice choice = registry_.resolve_saved(last->second, last->first);
    require_credentials(choice.model);
    return choice;
  } catch (const Error& error) {
    process_.warn()(fmt::format("the session's model {}/{} cannot be used, so the default takes over: {}", last->first,
                                last->second, error.what()));
    return std::nullopt;
  }
}

std::optional<ModelChoice> ModelSelection::choice_of_settings(std::string& why_none) const {
  try {
    const auto preferred = registry_.default_model(configuration_.get()->settings);
    const std::vector<ModelChoice> scoped = is_scoped() ? candidates() : std::vector<ModelChoice>{};
    for (const ModelChoice& choice : scoped) {
      if (preferred && choice.model.reference() == preferred->reference()) return choice;
    }
    if (!scoped.empty()) return scoped.front();
    if (preferred) return ModelChoice{*preferred};
  } catch (const Error& error) {
    why_none = error.what();
  }
  return std::nullopt;
}

void ModelSelection::bind_flag_key() {
  const std::string key = process_.options.get().api_key;
  if (key.empty() || flag_key_provider_.get()) return;
  redactor_.add(key);
  std::string why_none;
  auto choice = choice_of_flags();
  if (!choice) choice = choice_of_settings(why_none);
  flag_key_provider_.exchange(choice ? choice->model.provider : "");
  if (!choice) return process_.warn()("--api-key is not used, since nothing says whose key it is: add --model");
  registry_.set_api_key(choice->model.provider, key);
}

SessionModel ModelSelection::choose_for(const Session& session, std::optional<ModelInfo> fallback) {
  SessionModel chosen{.info = std::move(fallback)};
  auto choice = choice_of_flags();
  if (!choice) choice = choice_of_session(session);
  if (!choice) choice = choice_of_settings(chosen.why_none);
  if (choice) chosen.info = choice->model;

  auto level = process_.options.get().thinking;
  if (!level && choice) level = choice->thinking;
  if (!level) level = session.last_thinking_level();
  const auto configuration = configuration_.get();
  const Settings& settings = configuration->settings;
  chosen.wanted_thinking =
      level.value_or(choice ? settings.thinking_level_for(choice->model) : settings.default_thinking_level);
  return chosen;
}

void ModelSelection::announce_restored(std::optional<ModelInfo> previous) {
  const auto model = current();
  if (!model || is_same_model(previous, *model)) return;
  process_.bus.emit(event::ModelChanged{*model});
  process_.bus.emit(event::ModelSelect{*model, std::move(previous), "restore"});
}

void ModelSelection::refresh() {
  redactor_.reload();
  registry_.reload();
  const auto open = session_.get();
  const auto model = current();
  if (!model) {
    open->model.exchange(choose_for(*open->session, std::nullopt));
    return;
  }
  const ModelInfo fresh = registry_.resolve_saved(model->id, model->provider).model;
  open->model.with([&](SessionModel& now) {
    // The user may have picked another meanwhile.
    if (is_same_model(now.info, *model)) now = {.info = fresh, .wanted_thinking = now.wanted_thinking};
  });
}

void ModelSelection::record() {
  const auto model = current();
  if (!model) return;
  const auto session = session_.get()->session;
  if (session->last_model() != std::pair(model->provider, model->id)) {
    session->append_model_change(model->provider, model->id);
  }
  if (model->reasoning && session->last_thinking_level() != thinking()) session->append_thinking_level(thinking());
}

}  // namespace piso
