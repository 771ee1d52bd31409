#include <algorithm>

#include "base/text.hpp"
#include "core/message_json.hpp"
#include "plugins/json_shapes.hpp"
#include "plugins/methods/methods.hpp"
#include "session/session_reader.hpp"

namespace piso::plugins {
namespace {

/// Entries go out as they are stored, without being parsed.
RawJson entry_list(const std::vector<Entry>& entries) {
  std::string text = "[";
  for (const Entry& entry : entries) text.append(text.size() > 1 ? "," : "").append(entry.json.text);
  text += ']';
  return {std::move(text)};
}

/// A file's name need not be UTF-8, and a JSON string cannot hold any other.
Json bytes_unless_text(const std::string& name) {
  return is_valid_utf8(name) ? Json() : Json(std::vector<unsigned char>(name.begin(), name.end()));
}

std::string file_named_in(const Call& call) {
  if (!call["file"].is_array()) return call.required("file");
  std::string name;
  for (const Json& byte : call["file"]) {
    if (!byte.is_number_unsigned() || byte == 0 || byte > 255) throw Error("file must be text, or a list of its bytes");
    name += static_cast<char>(byte.get<int>());
  }
  return name;
}

Answer get_session(const Call& call) {
  const auto session = call.runtime.session();
  return Json{{"id", session->header().id},
              {"file", session->file().native()},
              {"fileBytes", bytes_unless_text(session->file().native())},
              {"parentSession", session->header().parent_session.native()},
              {"leafId", session->leaf_id()},
              {"name", session->name()},
              {"saved", !session->file().empty()}};
}

// ---- Sending

Answer send_user_message(const Call& call) {
  call.runtime.send(Prompt{.text = MarkedText(call.required("text")),
                           .images = images_from_json(call["images"]),
                           .source = InputSource::Extension,
                           .delivery = call.choice("deliverAs", kDeliveryNames),
                           .plugin = call.plugin.name()});
  return {};
}

Answer send_custom_message(const Call& call) {
  enum class When { Steer, FollowUp, NextPrompt };
  const When when = call.choice(
      "deliverAs",
      enum_names<When>({{When::Steer, "steer"}, {When::FollowUp, "followUp"}, {When::NextPrompt, "nextTurn"}}));
  call.runtime.send(custom_message_from_json(call.parameters),
                    {.during_run = when == When::Steer ? Delivery::Steer : Delivery::FollowUp,
                     .trigger_turn = bool_field(call.parameters, "triggerTurn"),
                     .next_prompt = when == When::NextPrompt});
  return {};
}

// ---- Entries

Answer append_entry(const Call& call) {
  return Json(call.runtime.append_entry(call.required("customType"), to_raw(call["data"])));
}

Answer get_custom_entries(const Call& call) {
  return entry_list(call.runtime.session()->custom_entries(call.text("customType")));
}

Answer get_entries(const Call& call) { return entry_list(call.runtime.session()->entries()); }

Answer get_branch(const Call& call) {
  const auto session = call.runtime.session();
  return entry_list(session->branch(session->leaf_id()));
}

Answer get_messages(const Call& call) { return to_json(call.runtime.session()->messages()); }

Answer set_session_name(const Call& call) {
  call.runtime.set_session_name(call.required("name"));
  return {};
}

Answer set_label(const Call& call) {
  const auto session = call.runtime.session();
  const std::string id = call.required("entryId");
  if (!session->entry(id)) throw Error("the session has no entry {}", id);
  session->append_label(id, call.text("label"));
  return {};
}

Answer get_label(const Call& call) { return Json(call.runtime.session()->label_of(call.required("entryId"))); }

// ---- The prompt and the run

Answer get_system_prompt(const Call& call) { return Json(call.runtime.system_prompt()); }

Answer set_prompt_section(const Call& call) {
  constexpr auto kKind = Registration::Kind::PromptSection;
  if (call.text("text").empty()) {
    call.remove_registration(kKind, call.required("name"));
  } else {
    call.add_registration({.kind = kKind, .name = call.required("name"), .text = call.text("text")});
  }
  return {};
}

Answer get_context_usage(const Call& call) {
  const ContextUsage usage = call.runtime.context_usage();
  return Json{{"tokens", usage.tokens ? Json(*usage.tokens) : Json()}, {"contextWindow", usage.context_window}};
}

Answer is_idle(const Call& call) { return Json(call.runtime.is_idle()); }

Answer has_pending_messages(const Call& call) {
  const QueuedTexts queued = call.runtime.queued();
  return Json(!queued.steering.empty() || !queued.follow_up.empty());
}

Answer abort_run(const Call& call) {
  call.runtime.abort(call.text("reason"));
  return {};
}

Answer request_compaction(const Call& call) {
  call.runtime.request_compaction(call.text("instructions"));
  return {};
}

// ---- Any session

Answer read_any_session(const Call& call) {
  const auto amount = [&](const char* key, std::int64_t fallback) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(integer_field(call.parameters, key, fallback), 0));
  };
  const Path file = resolve_path(file_named_in(call), call.runtime.workspace().cwd);
  const SessionSlice slice = call.hub.session_reader.read(file, amount("position", 0), amount("maxBytes", 1 << 20));
  std::vector<std::string> items;
  for (const auto& [entry, end] : slice.items) {
    items.push_back(fmt::format(R"({{"end":{},"entry":{}}})", end, entry.text));
  }
  return RawJson{fmt::format(R"({{"header":{},"next":{},"atEnd":{},"damaged":{},"items":[{}]}})",
                             dump_json(to_json(slice.header)), slice.next, slice.at_end, dump_json(slice.damaged),
                             join(items, ","))};
}

Answer list_sessions(const Call& call) {
  const Path cwd = bool_field(call.parameters, "all") ? Path() : call.runtime.workspace().cwd;
  Json list = Json::array();
  for (const SessionSummary& session : call.runtime.session_store().list(cwd)) {
    list.push_back({{"file", session.file.native()},
                    {"id", session.id},
                    {"cwd", session.cwd.native()},
                    {"name", session.name},
                    {"firstPrompt", session.first_prompt},
                    {"messageCount", session.message_count},
                    {"modified", session.modified_ms}});
  }
  return list;
}

constexpr Method kSessionMethods[] = {
    {"get_session", get_session, ""},
    {"send_user_message", send_user_message, "text images deliverAs", kChanges},
    {"send_message", send_custom_message, "customType content display details deliverAs triggerTurn", kChanges},
    {"append_entry", append_entry, "customType data", kChanges},
    {"get_custom_entries", get_custom_entries, "customType"},
    {"get_entries", get_entries, ""},
    {"get_branch", get_branch, ""},
    {"get_messages", get_messages, ""},
    {"set_session_name", set_session_name, "name", kChangesAndBlocks},
    {"set_label", set_label, "entryId label", kChanges},
    {"get_label", get_label, "entryId"},
    {"get_system_prompt", get_system_prompt, ""},
    {"set_prompt_section", set_prompt_section, "name text"},
    {"get_context_usage", get_context_usage, ""},
    {"is_idle", is_idle, ""},
    {"has_pending_messages", has_pending_messages, ""},
    {"abort", abort_run, "reason", kChanges},
    {"compact", request_compaction, "instructions", kChanges},
    {"read_session", read_any_session, "file position maxBytes"},
    {"list_sessions", list_sessions, "all"},
};

}  // namespace

std::span<const Method> session_methods() { return kSessionMethods; }

}  // namespace piso::plugins
