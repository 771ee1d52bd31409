// A stand-in for piso, so that a plugin's unit tests need no model. It drives the real shared object through the real
// ABI, records every call, and answers with plain defaults unless the test says otherwise.
//
//   TestHost host;
//   host.answer("confirm", false);
//   host.load("gate.so");
//   Json reply = host.emit("tool_call", {{"toolName", "bash"}, {"input", {{"command", "rm -rf build"}}}});
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <dlfcn.h>

#include "piso/plugin.hpp"

namespace piso::sdk {

/// For one thread, but for cancel(). What a handler throws comes out as an Error.
class TestHost {
 public:
  using Method = std::function<Json(const Json& parameters)>;

  TestHost() {
    on_call("get_info", [this](const Json&) {
      return Json{{"plugin", "test"},
                  {"agentDir", "/nonexistent"},
                  {"cwd", "."},
                  {"mode", has_user() ? "interactive" : "print"},
                  {"hasUI", has_user()}};
    });
    on_call("subscribe", [](const Json& request) {
      check_event_name(request["event"].string());
      return Json();
    });
    on_call("get_active_tools", [this](const Json&) { return Json(active_tools()); });
    answer("wait_for_idle", true);
    answer("get_session", {{"id", "test-session"}, {"saved", false}});
    answer("is_idle", true);
    answer("sleep", true);
    on_call("get_flag", [this](const Json& flag) { return flags[flag["name"].string()]; });
    on_call("read_config", [this](const Json& request) { return read_config(request); });
    on_call("estimate_tokens", [](const Json& request) { return (request["text"].string().size() + 3) / 4; });
    on_call("set_timer", [this](const Json&) { return calls("set_timer").size(); });
    on_call("append_entry", [this](const Json&) { return std::to_string(calls("append_entry").size()); });
    on_call("get_custom_entries", [this](const Json& wanted) {
      return Json(calls_with("append_entry", "customType", wanted["customType"].string()));
    });
  }
  TestHost(const TestHost&) = delete;
  TestHost& operator=(const TestHost&) = delete;
  ~TestHost() {
    if (instance_ != nullptr && plugin_->destroy != nullptr) plugin_->destroy(instance_);
  }

  // ---- Setting the scene

  Json flags;                           ///< An object: name to value.
  std::map<std::string, Json> configs;  ///< What `NAME.json` holds, by NAME.

  /// A method that has no answer gives null. Once a dialog has one, the plugin is told that there is a user.
  void answer(const std::string& method, const Json& result) {
    on_call(method, [result](const Json&) { return result; });
  }
  void on_call(const std::string& method, Method implementation) { methods_[method] = std::move(implementation); }

  /// Loads and initialises the plugin; once for each TestHost.
  void load(const std::string& shared_object) {
    void* library = dlopen(shared_object.c_str(), RTLD_NOW | RTLD_LOCAL);
    const void* entry = library != nullptr ? dlsym(library, "piso_plugin_entry") : nullptr;
    if (entry == nullptr) throw Error(dlerror());
    load(*static_cast<const piso_plugin*>(entry));
  }
  void load(const piso_plugin& plugin) {
    if (plugin.abi_major != PISO_ABI_MAJOR) throw Error("the plugin is built for another ABI");
    plugin_ = &plugin;
    instance_ = plugin.create(&abi_);
    if (instance_ == nullptr) throw Error("the plugin could not be created");
    invoke("init", Json::object());
  }

  // ---- Driving the plugin

  /// Runs the event's handlers, and returns the last reply that is not null. Throws if piso has no such event.
  Json emit(std::string_view event, const Json& fields = {}) {
    check_event_name(event);
    Json last;
    for (const Json& subscription : calls_with("subscribe", "event", event)) {
      const Json reply = invoke(subscription["handler"].string(), fields.with("type", event));
      if (!reply.is_null()) last = reply;
    }
    return last;
  }
  ToolOutput run_tool(std::string_view name, const Json& arguments = Json::object()) {
    return ToolOutput::from(run("register_tool", name, {{"toolCallId", "call-1"}, {"arguments", arguments}}));
  }
  void run_command(std::string_view name, std::string_view arguments = {}) {
    run("register_command", name, {{"arguments", arguments}});
  }
  int run_subcommand(std::string_view name, const std::vector<std::string>& arguments = {},
                     const Json& own_flags = {}) {
    return static_cast<int>(
        run("register_subcommand", name, {{"arguments", arguments}, {"flags", own_flags}}).integer());
  }
  /// Any handler whose name the plugin gave in a call: a timer's, a renderer's, or that of a sub-agent's tool.
  Json invoke(std::string_view handler, const Json& input) {
    std::string result;
    const piso_status status = plugin_->invoke(instance_, ++last_id_, detail::to_abi(handler),
                                               detail::to_abi(input.text()), detail::sink_into(result));
    if (status != PISO_OK) throw Error(result);
    return result.empty() ? Json() : Json::parse(result);
  }
  /// Cancels the latest invocation.
  void cancel() {
    if (plugin_->cancel != nullptr) plugin_->cancel(instance_, last_id_);
  }

  // ---- What it did

  /// The parameters of each call of a method, oldest first.
  std::vector<Json> calls(const std::string& method) const {
    const auto found = calls_.find(method);
    return found == calls_.end() ? std::vector<Json>() : found->second;
  }
  /// One string field of each: `texts("notify", "message")`.
  std::vector<std::string> texts(const std::string& method, std::string_view key = "text") const {
    std::vector<std::string> texts;
    for (const Json& call : calls(method)) texts.push_back(call[key].string());
    return texts;
  }

  /// What the plugin has chosen last; before that, piso's default tools and its own.
  std::vector<std::string> active_tools() const {
    if (const std::vector<Json> choices = calls("set_active_tools"); !choices.empty()) {
      return choices.back()["names"].strings();
    }
    std::vector<std::string> names{"read", "bash", "edit", "write"};
    for (std::string& name : texts("register_tool", "name")) {
      if (std::count(names.begin(), names.end(), name) == 0) names.push_back(std::move(name));
    }
    return names;
  }

  static constexpr std::string_view kEventNames[] = {event::Input::kName,
                                                     event::UserBash::kName,
                                                     event::BeforeAgentStart::kName,
                                                     event::AgentStart::kName,
                                                     event::AgentEnd::kName,
                                                     event::AgentSettled::kName,
                                                     event::TurnStart::kName,
                                                     event::TurnEnd::kName,
                                                     event::MessageStart::kName,
                                                     event::MessageUpdate::kName,
                                                     event::MessageEnd::kName,
                                                     event::Context::kName,
                                                     event::BeforeProviderRequest::kName,
                                                     event::AfterProviderResponse::kName,
                                                     event::ProviderStreamEvent::kName,
                                                     event::ToolExecutionStart::kName,
                                                     event::ToolExecutionUpdate::kName,
                                                     event::ToolExecutionEnd::kName,
                                                     event::ToolCall::kName,
                                                     event::ToolLaunch::kName,
                                                     event::ToolResult::kName,
                                                     event::SessionStart::kName,
                                                     event::SessionShutdown::kName,
                                                     event::ResourcesDiscover::kName,
                                                     event::SessionBeforeSwitch::kName,
                                                     event::SessionBeforeFork::kName,
                                                     event::SessionBeforeCompact::kName,
                                                     event::SessionCompact::kName,
                                                     event::SessionBeforeTree::kName,
                                                     event::SessionTree::kName,
                                                     event::ModelSelect::kName,
                                                     event::ThinkingLevelSelect::kName,
                                                     event::SessionInfoChanged::kName};

 private:
  static void check_event_name(std::string_view name) {
    if (std::count(std::begin(kEventNames), std::end(kEventNames), name) == 0) {
      throw Error("there is no event \"" + std::string(name) + '"');
    }
  }

  bool has_user() const {
    const auto is_answered = [this](const char* dialog) { return methods_.contains(dialog); };
    const auto dialogs = {"select", "confirm", "input", "editor", "show_component"};
    return std::any_of(dialogs.begin(), dialogs.end(), is_answered);
  }

  static piso_status dispatch(void* context, piso_text method, piso_text json, piso_sink result) {
    TestHost& host = *static_cast<TestHost*>(context);
    return detail::reply_with(result, [&] {
      const std::string name(detail::from_abi(method));
      const Json parameters = host.calls_[name].emplace_back(Json::parse(detail::from_abi(json)));
      const auto found = host.methods_.find(name);
      return found == host.methods_.end() ? Json() : found->second(parameters);
    });
  }

  std::vector<Json> calls_with(const std::string& method, std::string_view key, std::string_view value) const {
    std::vector<Json> found = calls(method);
    std::erase_if(found, [&](const Json& call) { return call[key].string() != value; });
    return found;
  }

  Json run(const std::string& registration, std::string_view name, const Json& input) {
    const std::vector<Json> found = calls_with(registration, "name", name);
    if (found.empty()) throw Error("the plugin did not call " + registration + " for " + std::string(name));
    return invoke(found.back()["handler"].string(), input);
  }

  Json read_config(const Json& request) {
    const std::string name = request["name"].string();
    Json values = request["defaults"];
    for (const auto& [key, value] : configs[name].members()) values = values.with(key, value);
    return {{"values", values}, {"path", name + ".json"}, {"broken", false}};
  }

  const piso_host abi_{sizeof(piso_host), this, dispatch};
  const piso_plugin* plugin_ = nullptr;
  void* instance_ = nullptr;
  std::atomic<std::uint64_t> last_id_ = 0;
  std::map<std::string, Method> methods_;
  std::map<std::string, std::vector<Json>> calls_;
};

}  // namespace piso::sdk
