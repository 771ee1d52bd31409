#include <array>

#include "frontends/rpc/handlers.hpp"

namespace piso::rpc {
namespace {

void get_state(Runtime& runtime, Call& call) {
  const auto session = runtime.session();
  const auto settings = runtime.settings();
  const QueuedTexts queued = runtime.queued();
  Json state;
  if (const auto model = runtime.models().current()) state["model"] = to_json(*model);
  state["thinkingLevel"] = name_of(runtime.models().thinking());
  state["isStreaming"] = runtime.is_running();
  state["isCompacting"] = runtime.is_compacting();
  state["steeringMode"] = name_of(settings->steering_mode);
  state["followUpMode"] = name_of(settings->follow_up_mode);
  if (!session->file().empty()) state["sessionFile"] = session->file().native();
  state["sessionId"] = session->header().id;
  if (const std::string name = session->name(); !name.empty()) state["sessionName"] = name;
  state["autoCompactionEnabled"] = settings->compaction.enabled;
  state["messageCount"] = session->messages().size();
  state["pendingMessageCount"] = queued.steering.size() + queued.follow_up.size();
  call.succeed(state);
}

ModelInfo offered_model(const ModelRegistry& registry, const std::string& provider, const std::string& id) {
  if (provider == "mock") return registry.resolve("mock/" + id).model;
  for (const ModelInfo& model : registry.available()) {
    if (model.provider == provider && model.id == id) return model;
  }
  throw Error("Model not found: {}/{}", provider, id);
}

void set_model(Runtime& runtime, Call& call) {
  const std::string provider = call.text("provider");
  const ModelInfo model = offered_model(runtime.models().registry(), provider, call.text("modelId"));
  runtime.models().select({.model = model});
  call.succeed(to_json(model));
}

void cycle_model(Runtime& runtime, Call& call) {
  ModelSelection& models = runtime.models();
  const auto model = models.cycle(1);
  if (!model) return call.succeed(nullptr);
  call.succeed(
      {{"model", to_json(*model)}, {"thinkingLevel", name_of(models.thinking())}, {"isScoped", models.is_scoped()}});
}

void get_available_models(Runtime& runtime, Call& call) {
  Json models = Json::array();
  for (const ModelInfo& model : runtime.models().registry().available()) models.push_back(to_json(model));
  call.succeed({{"models", std::move(models)}});
}

void set_thinking_level(Runtime& runtime, Call& call) {
  runtime.models().set_thinking(parse_thinking_level(call.text("level")));
}

void cycle_thinking_level(Runtime& runtime, Call& call) {
  const auto level = runtime.models().cycle_thinking();
  call.succeed(level ? Json{{"level", name_of(*level)}} : Json());
}

void get_available_thinking_levels(Runtime& runtime, Call& call) {
  Json levels = Json::array();
  for (const ThinkingLevel level : runtime.models().current().value_or(ModelInfo()).thinking_levels()) {
    levels.push_back(name_of(level));
  }
  call.succeed({{"levels", std::move(levels)}});
}

void set_steering_mode(Runtime& runtime, Call& call) {
  runtime.change_setting("steeringMode", name_of(parse_queue_mode(call.text("mode"))));
}

void set_follow_up_mode(Runtime& runtime, Call& call) {
  runtime.change_setting("followUpMode", name_of(parse_queue_mode(call.text("mode"))));
}

void clear_queue(Runtime& runtime, Call& call) {
  const WithdrawnTexts removed = runtime.clear_queue();
  Json texts{{"steering", Json::array()}, {"followUp", Json::array()}};
  for (const MarkedText& text : removed.steering) texts["steering"].push_back(text.str());
  for (const MarkedText& text : removed.follow_up) texts["followUp"].push_back(text.str());
  call.succeed(texts);
}

void set_auto_compaction(Runtime& runtime, Call& call) {
  runtime.change_setting("compaction.enabled", call.flag("enabled"));
}

void set_auto_retry(Runtime& runtime, Call& call) { runtime.change_setting("retry.enabled", call.flag("enabled")); }

void reload_everything(Runtime& runtime, Call& call) { call.succeed({{"failures", runtime.reload()}}); }

void abort_retry(Runtime& runtime, Call&) { runtime.abort_retry(); }

std::string_view scope_of(const Path& file, const Workspace& workspace) {
  const auto is_in = [&](const Path& folder) { return file.native().starts_with((folder / "").native()); };
  if (is_in(workspace.agent_dir.root) || is_in(home_directory() / ".agents")) return "user";
  return is_in(workspace.cwd / ".pi") || is_in(workspace.cwd / ".agents") ? "project" : "temporary";
}

void get_commands(Runtime& runtime, Call& call) {
  Json commands = Json::array();
  for (const CommandInfo& command : runtime.commands()) {
    const Json source{{"path", command.path.native()},
                      {"source", "local"},
                      {"scope", scope_of(command.path, runtime.workspace())},
                      {"origin", "top-level"}};
    commands.push_back({{"name", command.name},
                        {"description", command.description},
                        {"source", command.source},
                        {"sourceInfo", source}});
  }
  call.succeed({{"commands", std::move(commands)}});
}

}  // namespace

Handlers settings_handlers() {
  static constexpr auto kHandlers = std::to_array<Handler>({
      {"get_state", get_state},
      {"set_model", set_model},
      {"cycle_model", cycle_model},
      {"get_available_models", get_available_models},
      {"set_thinking_level", set_thinking_level},
      {"cycle_thinking_level", cycle_thinking_level},
      {"get_available_thinking_levels", get_available_thinking_levels},
      {"set_steering_mode", set_steering_mode},
      {"set_follow_up_mode", set_follow_up_mode},
      {"clear_queue", clear_queue},
      {"set_auto_compaction", set_auto_compaction},
      {"set_auto_retry", set_auto_retry},
      {"abort_retry", abort_retry},
      {"reload", reload_everything},
      {"get_commands", get_commands},
  });
  return kHandlers;
}

}  // namespace piso::rpc
