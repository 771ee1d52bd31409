#include "runtime/model_selection.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "providers/providers.hpp"
#include "runtime/runtime.hpp"

namespace piso {
namespace {

constexpr std::string_view kNoModel =
    "no model is configured: set a key such as ANTHROPIC_API_KEY or OPENAI_API_KEY, use /login, or describe a server "
    "in models.json; --model mock tries piso offline";

}  // namespace

ModelSelection::ModelSelection(Runtime& runtime)
    : runtime_(runtime),
      registry_(runtime.workspace().agent_dir, runtime.warn()),
      redactor_(runtime.workspace().agent_dir),
      why_none_(kNoModel) {}

std::optional<ModelInfo> ModelSelection::current() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

ModelInfo ModelSelection::required() const {
  const std::lock_guard lock(mutex_);
  if (!current_) throw Error("{}", why_none_);
  return *current_;
}

void ModelSelection::require_credentials(const ModelInfo& model) const {
  if (!registry_.has_credentials(model)) registry_.credentials(model);  // Throws the reason.
}

Credentials ModelSelection::credentials_for(const ModelInfo& model) {
  Credentials credentials = registry_.credentials(model);
  redactor_.add(credentials.api_key);
  for (const auto& [name, value] : credentials.headers) redactor_.add_header(name, value);
  return credentials;
}

void ModelSelection::select(const ModelChoice& choice, const std::string& source) {
  auto connection = connect(choice.model);
  std::optional<ModelInfo> previous;
  {
    const std::lock_guard lock(mutex_);
    previous = std::exchange(current_, choice.model);
    connection_.swap(connection);
  }
  set_thinking(choice.thinking.value_or(wanted_thinking()));
  runtime_.bus().emit(event::ModelChanged{choice.model});
  runtime_.bus().emit(event::ModelSelect{choice.model, std::move(previous), source});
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
  const auto& flag = runtime_.options().model_scope;
  return flag.empty() ? runtime_.settings()->enabled_models : flag;
}

bool ModelSelection::is_scoped() const { return !scope().empty(); }

std::vector<ModelChoice> ModelSelection::candidates() const {
  if (is_scoped()) return registry_.match(scope());
  std::vector<ModelChoice> choices;
  for (ModelInfo& model : registry_.available()) choices.push_back({std::move(model)});
  return choices;
}

ThinkingLevel ModelSelection::wanted_thinking() const {
  const std::lock_guard lock(mutex_);
  return wanted_thinking_;
}

ThinkingLevel ModelSelection::thinking() const {
  const std::lock_guard lock(mutex_);
  return current_ ? current_->clamp(wanted_thinking_) : ThinkingLevel::Off;
}

void ModelSelection::set_thinking(ThinkingLevel level) {
  const ThinkingLevel previous = thinking();
  {
    const std::lock_guard lock(mutex_);
    wanted_thinking_ = level;
  }
  record();
  const ThinkingLevel now = thinking();
  if (now == previous) return;
  runtime_.bus().emit(event::ThinkingLevelChanged{now});
  runtime_.bus().emit(event::ThinkingLevelSelect{now, previous});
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
  const auto settings = runtime_.settings();
  if (settings->block_images) info.accepts_images = false;
  if (auto model = runtime_.extensions().make_model(info)) return model;
  require_credentials(info);
  return make_model(info, {.credentials = [this, info] { return credentials_for(info); },
                           .idle_timeout = settings->http_idle_timeout,
                           .proxy = settings->http_proxy,
                           .mock_responder =
                               [this](const ModelRequest& request, const std::stop_token& stop) {
                                 return runtime_.extensions().answer_for_mock(request, stop);
                               }});
}

std::shared_ptr<Model> ModelSelection::connection() {
  std::unique_lock lock(mutex_);
  if (connection_) return connection_;
  lock.unlock();
  auto made = connect(required());
  lock.lock();
  if (!connection_) connection_ = std::move(made);
  return connection_;
}

void ModelSelection::disconnect() {
  const std::lock_guard lock(mutex_);
  connection_.reset();
}

std::optional<ModelChoice> ModelSelection::choice_of_flags() {
  const Options& options = runtime_.options();
  if (options.model.empty()) return std::nullopt;
  return registry_.resolve(options.model, options.provider);
}

std::optional<ModelChoice> ModelSelection::choice_of_session() const {
  const auto last = runtime_.session()->last_model();
  if (!last) return std::nullopt;
  try {
    ModelChoice choice = registry_.resolve(last->second, last->first);
    require_credentials(choice.model);
    return choice;
  } catch (const Error& error) {
    runtime_.warn()(fmt::format("the session's model {}/{} cannot be used, so the default takes over: {}", last->first,
                                last->second, error.what()));
    return std::nullopt;
  }
}

std::optional<ModelChoice> ModelSelection::choice_of_settings() {
  try {
    const auto preferred = registry_.default_model(*runtime_.settings());
    const std::vector<ModelChoice> scoped = is_scoped() ? candidates() : std::vector<ModelChoice>{};
    for (const ModelChoice& choice : scoped) {
      if (preferred && choice.model.reference() == preferred->reference()) return choice;
    }
    if (!scoped.empty()) return scoped.front();
    if (preferred) return ModelChoice{*preferred};
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    why_none_ = error.what();
  }
  return std::nullopt;
}

void ModelSelection::choose_for_session() {
  const Options& options = runtime_.options();
  redactor_.add(options.api_key);
  auto choice = choice_of_flags();
  if (!choice) choice = choice_of_session();
  if (!choice) choice = choice_of_settings();
  if (choice && !options.api_key.empty()) registry_.set_api_key(choice->model.provider, options.api_key);

  auto level = options.thinking;
  if (!level && choice) level = choice->thinking;
  if (!level) level = runtime_.session()->last_thinking_level();
  const auto settings = runtime_.settings();
  const ThinkingLevel wanted =
      level.value_or(choice ? settings->thinking_level_for(choice->model) : settings->default_thinking_level);

  const std::lock_guard lock(mutex_);
  if (choice) current_ = std::move(choice->model);
  wanted_thinking_ = wanted;
  connection_.reset();
}

void ModelSelection::restore() {
  auto previous = current();
  choose_for_session();
  const auto model = current();
  if (!model || (previous && previous->reference() == model->reference())) return;
  runtime_.bus().emit(event::ModelChanged{*model});
  runtime_.bus().emit(event::ModelSelect{*model, std::move(previous), "restore"});
}

void ModelSelection::refresh() {
  redactor_.reload();
  registry_.reload();
  const auto model = current();
  if (!model) return choose_for_session();
  ModelInfo fresh = registry_.resolve(model->id, model->provider).model;
  const std::lock_guard lock(mutex_);
  current_ = std::move(fresh);
  connection_.reset();
}

void ModelSelection::record() {
  const auto model = current();
  if (!model) return;
  const auto session = runtime_.session();
  if (session->last_model() != std::pair(model->provider, model->id)) {
    session->append_model_change(model->provider, model->id);
  }
  if (model->reasoning && session->last_thinking_level() != thinking()) session->append_thinking_level(thinking());
}

}  // namespace piso
