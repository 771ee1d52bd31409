#include "plugins/plugin_host.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "plugins/adapters.hpp"
#include "plugins/delivery.hpp"
#include "plugins/loader.hpp"
#include "plugins/methods/methods.hpp"

namespace piso {
namespace {

using plugins::flag_from_json;
using plugins::RegistrationPtr;
using RegistrationKind = plugins::Registration::Kind;

Json subcommand_flags_json(const FlagValues& flags) {
  Json json = Json::object();
  for (const auto& [name, value] : flags) json[name] = name.ends_with("[]") ? Json(split(value, '\0')) : Json(value);
  return json;
}

/// What `convert` makes of each registration of a kind.
template <typename Convert>
auto collect(const plugins::Hub& hub, RegistrationKind kind, const Convert& convert) {
  std::vector<std::invoke_result_t<Convert, const plugins::Registration&>> results;
  for (const RegistrationPtr& entry : hub.registry.all(kind)) results.push_back(convert(*entry));
  return results;
}

/// A plugin's handler that can complete the end of the editor's text.
struct Completer {
  plugins::PluginPtr plugin;
  std::string handler;
  std::size_t start = 0;  ///< Of the text that a suggestion replaces.
};

std::optional<Completer> completer_for(const plugins::Registry& registry, std::string_view before_caret) {
  const std::size_t space = before_caret.find(' ');
  if (before_caret.starts_with('/') && space != std::string_view::npos) {
    const RegistrationPtr command = registry.find(RegistrationKind::Command, before_caret.substr(1, space - 1));
    const std::string handler = command ? string_field(from_raw(command->spec), "complete") : "";
    if (!handler.empty()) return Completer{command->plugin, handler, space + 1};
  }
  const std::size_t word = before_caret.find_last_of(" \t\n") + 1;
  for (const RegistrationPtr& entry : registry.all(RegistrationKind::Completer)) {
    if (before_caret.substr(word).starts_with(entry->name)) return Completer{entry->plugin, entry->handler, word};
  }
  return std::nullopt;
}

}  // namespace

struct PluginHost::State final : Extensions {
  State(Runtime& runtime, PluginSelection selection) : hub(runtime, std::move(selection)) {
    runtime.set_extensions(this);
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() override { hub.runtime.set_extensions(nullptr); }

  void ui_changed() override { hub.effects.apply_all_again(); }

  bool wants(std::string_view event_name) const override {
    return hub.selection.trace_events || hub.registry.has(RegistrationKind::Event, event_name);
  }

  void deliver(Event& event, const std::stop_token& stop) override {
    plugins::deliver_event(hub, hub.registry.named(RegistrationKind::Event, name_of(event)), event, stop);
  }

  std::vector<std::string> plugin_names() const override {
    std::vector<std::string> names;
    for (const plugins::PluginPtr& plugin : hub.registry.active()) names.push_back(plugin->name());
    return names;
  }

  bool is_turned_off(const std::string& plugin) const override {
    return std::ranges::any_of(plugins::discover_plugins(hub.runtime, hub.selection),
                               [&](const auto& source) { return source.name == plugin && source.disabled; });
  }

  Tools tools() const override {
    return collect(hub, RegistrationKind::Tool, [](const auto& entry) { return entry.tool; });
  }

  std::vector<std::string> prompt_sections() const override {
    return collect(hub, RegistrationKind::PromptSection, [](const auto& entry) { return entry.text; });
  }

  std::vector<CommandInfo> commands() const override {
    return collect(hub, RegistrationKind::Command, [](const auto& entry) {
      return CommandInfo{entry.name, entry.text, "extension", entry.plugin->source().file};
    });
  }

  bool run_command(const std::string& name, const std::string& arguments, const std::stop_token& stop) override {
    return run_for_user(hub.registry.find(RegistrationKind::Command, name), '/' + name, arguments, stop);
  }

  bool has_completer(std::string_view before_caret) const override {
    return completer_for(hub.registry, before_caret).has_value();
  }

  Suggestions complete(std::string_view before_caret, const std::stop_token& stop) override {
    const std::optional<Completer> completer = completer_for(hub.registry, before_caret);
    if (!completer) return {};
    const std::string input = dump_json({{"prefix", before_caret.substr(completer->start)}});
    const Json items =
        completer->plugin
            ->try_invoke({.handler = completer->handler, .purpose = "a completer", .input = input, .stop = stop})
            .value_or(Json());
    Suggestions suggestions{completer->start};
    for (const Json& item : items) {
      const std::string value = item.is_string() ? item.get<std::string>() : string_field(item, "value");
      if (!value.empty()) suggestions.items.push_back({strip_controls(value), string_field(item, "description")});
    }
    return suggestions;
  }

  bool has_key_filter() const override { return hub.registry.has(RegistrationKind::KeyFilter, ""); }

  std::vector<KeyPress> filter_key(const KeyPress& key, const std::stop_token& stop) override {
    const RegistrationPtr filter = hub.registry.find(RegistrationKind::KeyFilter, "");
    if (!filter) return {key};
    const std::string input = dump_json({{"name", key.name}, {"text", key.text}});
    const Json reply =
        filter->plugin
            ->try_invoke({.handler = filter->handler, .purpose = "a key filter", .input = input, .stop = stop})
            .value_or(Json());
    if (!reply.is_array()) return {key};
    std::vector<KeyPress> keys;
    for (const Json& item : reply) {
      const std::string name = string_field(item, "name");
      const std::string text = string_field(item, "text");
      keys.push_back({name, text == key.text ? text : strip_controls(text)});
    }
    return keys;
  }

  std::vector<Shortcut> shortcuts() const override {
    return collect(hub, RegistrationKind::Shortcut, [](const auto& entry) { return Shortcut{entry.name, entry.text}; });
  }

  void run_shortcut(const std::string& key, const std::stop_token& stop) override {
    run_for_user(hub.registry.find(RegistrationKind::Shortcut, key), key, "", stop);
  }

  bool has_renderer(Renderable::Kind kind, const std::string& name) const override {
    return hub.registry.has(RegistrationKind::Renderer, plugins::renderer_name(kind, name));
  }

  std::optional<StyledLines> render(const Renderable& item, const std::stop_token& stop) override {
    const RegistrationPtr renderer =
        hub.registry.find(RegistrationKind::Renderer, plugins::renderer_name(item.kind, item.name));
    if (!renderer) return std::nullopt;
    const Json view{{"subject", from_raw(item.subject)}, {"width", item.width}, {"expanded", item.expanded}};
    const std::optional<Json> lines = renderer->plugin->try_invoke(
        {.handler = renderer->handler, .purpose = "a renderer", .input = dump_json(view), .stop = stop});
    return lines && !lines->empty() ? std::optional(plugins::checked_lines(hub, *renderer->plugin, *lines))
                                    : std::nullopt;
  }

  std::unique_ptr<Model> make_model(const ModelInfo& info) override {
    const RegistrationPtr provider = hub.registry.find(RegistrationKind::Provider, info.provider);
    return provider && !provider->handler.empty() ? plugins::make_plugin_model(hub.registry, info) : nullptr;
  }

  std::optional<Content> answer_for_mock(const ModelRequest& request, const std::stop_token& stop) override {
    return plugins::ask_mock_responders(hub.registry, request, stop);
  }

  std::vector<std::string> reload(const std::stop_token& stop) override { return loader.load(stop); }

  /// Runs a command or a shortcut. The user asked for it, so even a known failure is reported again.
  bool run_for_user(const RegistrationPtr& command, const std::string& typed, const std::string& arguments,
                    const std::stop_token& stop) const {
    if (!command) throw Error("no plugin has {}", typed);
    const bool was_up = command->plugin->is_up();
    try {
      command->plugin->invoke({.handler = command->handler,
                               .purpose = typed,
                               .input = dump_json({{"arguments", arguments}}),
                               .stop = stop,
                               .role = plugins::HandlerRole::Command});
      return true;
    } catch (const plugins::PluginDown& error) {
      if (!was_up) hub.report(*command->plugin, typed, error.what());
    } catch (const Error& error) {
      hub.report(*command->plugin, typed, error.what());
    }
    return false;
  }

  plugins::Hub hub;
  plugins::Loader loader{hub};
};

PluginHost::PluginHost(Runtime& runtime, PluginSelection selection, const std::function<void()>& on_opened)
    : state_(std::make_unique<State>(runtime, std::move(selection))) {
  const std::vector<std::string> failures = state_->loader.load({}, on_opened);
  if (!failures.empty()) {
    const bool helps = state_->hub.selection.named.empty() && !state_->loader.lacks_a_required_plugin();
    throw Error("{}{}", join(failures, "\n"), helps ? "\n`piso -ne` starts without plugins." : "");
  }
}

PluginHost::~PluginHost() = default;

std::vector<FlagSpec> PluginHost::flags() const {
  std::vector<FlagSpec> flags = collect(state_->hub, RegistrationKind::Flag, [](const auto& entry) {
    return flag_from_json(from_raw(entry.spec), entry.plugin->name());
  });
  for (const FlagSpec& flag : state_->loader.described_flags()) {
    if (std::ranges::count(flags, flag.name, &FlagSpec::name) == 0) flags.push_back(flag);
  }
  return flags;
}

std::vector<SubcommandSpec> PluginHost::subcommands() const {
  return collect(state_->hub, RegistrationKind::Subcommand, [](const auto& entry) {
    const Json json = from_raw(entry.spec);
    SubcommandSpec spec{entry.name, entry.text, string_field(json, "usage"), {}, entry.plugin->name()};
    for (const Json& flag : field(json, "flags")) spec.flags.push_back(flag_from_json(flag, spec.plugin));
    return spec;
  });
}

void PluginHost::set_flags(FlagValues values) {
  for (const auto& [name, value] : values) {
    const RegistrationPtr flag = state_->hub.registry.find(RegistrationKind::Flag, name);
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
  const RegistrationPtr command = hub.registry.find(RegistrationKind::Subcommand, call.name);
  if (!command) throw Error("no plugin has the subcommand {}", call.name);
  hub.subcommand = &call;
  const ScopeExit end([&] { hub.subcommand = nullptr; });
  try {
    const Json code = command->plugin->invoke(
        {.handler = command->handler,
         .purpose = "piso " + call.name,
         .input = dump_json({{"arguments", call.arguments}, {"flags", subcommand_flags_json(call.flags)}}),
         .stop = stop,
         .role = plugins::HandlerRole::Command});
    return code.is_number_integer() ? code.get<int>() : 0;
  } catch (const plugins::PluginDown&) {
    return 1;
  }
}

}  // namespace piso
