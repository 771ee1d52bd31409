// Changing to another session, or to another place in this one.
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

/// A change waits for the run, and the run waits for its event handlers and tools.
Runtime& runtime_to_wait_for(const Call& call) {
  if (!call.may_change_session) {
    throw Error("only a command, a shortcut or a timer can do this, since the run waits for any other handler");
  }
  if (call.plugin.state() == Plugin::State::Loading) throw Error("this cannot be done while the plugin loads");
  return call.runtime;
}

Json change_result(bool is_done) { return {{"cancelled", !is_done}}; }

Json change_result(const std::optional<MarkedText>& prompt) {
  return prompt ? Json{{"cancelled", false}, {"text", prompt->str()}} : change_result(false);
}

Answer start_new_session(const Call& call) {
  return change_result(runtime_to_wait_for(call).new_session(call.path("parentSession")));
}

Answer switch_to_session(const Call& call) {
  const Path file = resolve_path(call.required("file"), call.runtime.workspace().cwd);
  return change_result(runtime_to_wait_for(call).switch_session(file));
}

Answer fork_session(const Call& call) {
  Runtime& runtime = runtime_to_wait_for(call);
  const std::string entry = call.text("entryId");
  return entry.empty() ? change_result(runtime.clone()) : change_result(runtime.fork_before(entry));
}

Answer navigate_tree(const Call& call) {
  const auto focus = call["summaryFocus"].is_null() ? std::nullopt : std::optional(call.required("summaryFocus"));
  return change_result(runtime_to_wait_for(call).navigate(call.required("entryId"), focus));
}

Answer wait_for_idle(const Call& call) {
  runtime_to_wait_for(call).wait_until_idle(call.stop);
  return Json(!call.stop.stop_requested());
}

constexpr Method kSessionControlMethods[] = {
    {"new_session", start_new_session, "parentSession", kBlocks},
    {"switch_session", switch_to_session, "file", kBlocks},
    {"fork", fork_session, "entryId", kBlocks},
    {"navigate_tree", navigate_tree, "entryId summaryFocus", kBlocks},
    {"wait_for_idle", wait_for_idle, "", kBlocks},
};

}  // namespace

std::span<const Method> session_control_methods() { return kSessionControlMethods; }

}  // namespace piso::plugins
