#include "plugins/plugin_host.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "plugins/adapters.hpp"
#include "plugins/delivery.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/loader.hpp"
#include "plugins/methods/methods.hpp"

namespace piso {
namespace {

using plugins::RegistrationPtr;
using Offer = plugins::Registration::Kind;

FlagSpec flag_from_json(const Json& json, const std::string& plugin) {
  return {string_field(json, "name"), string_field(json, "description"), bool_field(json, "takesValue"), plugin};
}

/// What `convert` makes of each registration of a kind.
template <typename Convert>
auto collect(const plugins::Hub& hub, Offer kind, const Convert& convert) {
  std::vector<std::invoke_result_t<Convert, const plugins::Registration&>> results;
  for (const RegistrationPtr& entry : hub.registry.all(kind)) results.push_back(convert(*entry));
  return results;
}

}  // namespace

struct PluginHost::State final : Extensions {
  State(Runtime& runtime, PluginSelection selection) : hub(runtime, std::move(selection)) {}

  bool wants(std::string_view event_name) const override {
    return hub.selection.trace_events || hub.registry.has(Offer::Event, event_name);
  }

  void deliver(Event& event, const std::stop_token& stop) override {
    plugins::deliver_event(hub, hub.registry.named(Offer::Event, name_of(event)), event, stop);
  }

  std::vector<std::string> plugin_names() const override {
    std::vector<std::string> names;
    for (const plugins::PluginPtr& plugin : hub.registry.active()) names.push_back(plugin->name());
    return names;
  }

  Tools tools() const override {
    return collect(hub, Offer::Tool, [](const auto& entry) { return entry.tool; });
  }

  std::vector<std::string> prompt_sections() const override {
    return collect(hub, Offer::PromptSection, [](const auto& entry) { return entry.text; });
  }

  std::vector<CommandInfo> commands() const override {
    return collect(hub, Offer::Command, [](const auto& entry) {
      return CommandInfo{entry.name, entry.text, "extension", entry.plugin->source().file};
    });
  }

  void run_command(const std::string& name, const std::string& arguments, const std::stop_token& stop) override {
    run_typed(hub.registry.find(Offer::Command, name), '/' + name, arguments, stop);
  }

  std::vector<Shortcut> shortcuts() const override {
    return collect(hub, Offer::Shortcut, [](const auto& entry) { return Shortcut{entry.name, entry.text}; });
  }

  void run_shortcut(const std::string& key, const std::stop_token& stop) override {
    run_typed(hub.registry.find(Offer::Shortcut, key), key, "", stop);
  }

  bool has_renderer(Renderable::Kind kind, const std::string& name) const override {
    return hub.registry.has(Offer::Renderer, plugins::renderer_name(kind, name));
  }

  std::optional<StyledLines> render(const Renderable& item, const std::stop_token& stop) override {
    const RegistrationPtr renderer = hub.registry.find(Offer::Renderer, plugins::renderer_name(item.kind, item.name));
    if (!renderer) return std::nullopt;
    const Json view{{"subject", from_raw(item.subject)}, {"width", item.width}, {"expanded", item.expanded}};
    const std::optional<Json> lines = renderer->plugin->try_invoke(
        {.handler = renderer->handler, .purpose = "a renderer", .input = dump_json(view), .stop = stop});
    return lines && !lines->empty() ? std::optional(plugins::lines_from_json(*lines)) : std::nullopt;
  }

  std::unique_ptr<Model> make_model(const ModelInfo& info) override {
    const RegistrationPtr provider = hub.registry.find(Offer::Provider, info.provider);
    return provider && !provider->handler.empty() ? plugins::make_plugin_model(hub.registry, info) : nullptr;
  }

  std::optional<Content> answer_for_mock(const ModelRequest& request, const std::stop_token& stop) override {
    return plugins::ask_mock_responders(hub.registry, request, stop);
  }

  std::vector<std::string> reload(const std::stop_token& stop) override { return loader.load(stop); }

  /// The user asked for it, so they hear of any failure, even one that they have heard of before.
  void run_typed(const RegistrationPtr& command, const std::string& typed, const std::string& arguments,
                 const std::stop_token& stop) const {
    if (!command) throw Error("no plugin has {}", typed);
    const bool was_up = command->plugin->is_up();
    try {
      command->plugin->invoke({.handler = command->handler,
                               .purpose = typed,
                               .input = dump_json({{"arguments", arguments}}),
                               .stop = stop,
                               .may_take_long = true});
    } catch (const plugins::PluginDown& error) {
      if (!was_up) hub.report(*command->plugin, typed, error.what());
    } catch (const Error& error) {
      hub.report(*command->plugin, typed, error.what());
    }
  }

  plugins::Hub hub;
  plugins::Loader loader{hub};
};

PluginHost::PluginHost(Runtime& runtime, PluginSelection selection)
    : state_(std::make_unique<State>(runtime, std::move(selection))) {
  const std::vector<std::string> failures = state_->loader.load({});
  if (!failures.empty()) {
    const bool helps = state_->hub.selection.named.empty();
    throw Error("{}{}", join(failures, "\n"), helps ? "\n`piso -ne` starts without plugins." : "");
  }
  runtime.set_extensions(state_.get());
}

PluginHost::~PluginHost() { state_->hub.runtime.set_extensions(nullptr); }

std::vector<FlagSpec> PluginHost::flags() const {
  return collect(state_->hub, Offer::Flag,
                 [](const auto& entry) { return flag_from_json(from_raw(entry.spec), entry.plugin->name()); });
}

std::vector<SubcommandSpec> PluginHost::subcommands() const {
  return collect(state_->hub, Offer::Subcommand, [](const auto& entry) {
    const Json json = from_raw(entry.spec);
    SubcommandSpec spec{entry.name, entry.text, string_field(json, "usage"), {}, entry.plugin->name()};
    for (const Json& flag : field(json, "flags")) spec.flags.push_back(flag_from_json(flag, spec.plugin));
    return spec;
  });
}

void PluginHost::set_flags(FlagValues values) {
  for (const auto& [name, value] : values) {
    const RegistrationPtr flag = state_->hub.registry.find(Offer::Flag, name);
    if (!flag || flag->handler.empty()) continue;
    try {
      flag->plugin->invoke(
          {.handler = flag->handler, .purpose = "a flag's check", .input = dump_json({{"value", value}})});
    } catch (const Error& error) {
      throw Error("--{}: {}", name, error.what());
    }
  }
  state_->hub.set_flags(std::move(values));
}

int PluginHost::run_subcommand(const SubcommandCall& call, const std::stop_token& stop) {
  plugins::Hub& hub = state_->hub;
  const RegistrationPtr command = hub.registry.find(Offer::Subcommand, call.name);
  if (!command) throw Error("no plugin has the subcommand {}", call.name);
  hub.subcommand = &call;
  const ScopeExit end([&] { hub.subcommand = nullptr; });
  try {
    const Json code =
        command->plugin->invoke({.handler = command->handler,
                                 .purpose = "piso " + call.name,
                                 .input = dump_json({{"arguments", call.arguments}, {"flags", call.flags}}),
                                 .stop = stop,
                                 .may_take_long = true});
    return code.is_number_integer() ? code.get<int>() : 0;
  } catch (const plugins::PluginDown&) {
    return 1;
  }
}

}  // namespace piso
