// What the user can type: slash commands, shortcuts, flags and subcommands.
#include <algorithm>

#include <unistd.h>

#include "base/text.hpp"
#include "base/utility.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

std::string typeable_name(const Json& definition) {
  std::string name = required_string(definition, "name");
  const auto is_allowed = [](char c) { return is_identifier_character(c) || c == ':'; };
  if (name.empty() || name.front() == '-' || !std::ranges::all_of(name, is_allowed)) {
    throw Error("\"{}\" is no name that can be typed: use letters, digits, -, _ and :, with no dash first", name);
  }
  return name;
}

Answer register_typeable(const Call& call, Registration::Kind kind, std::string name) {
  call.add_registration({.kind = kind,
                         .name = std::move(name),
                         .handler = kind == Registration::Kind::Flag ? call.text("handler") : call.required("handler"),
                         .text = call.text("description"),
                         .spec = to_raw(call.parameters)});
  return {};
}

Answer register_command(const Call& call) {
  return register_typeable(call, Registration::Kind::Command, typeable_name(call.parameters));
}

Answer unregister_command(const Call& call) {
  const std::string name = call.required("name");
  if (!call.remove_registration(Registration::Kind::Command, name)) throw Error("the plugin has no command {}", name);
  return {};
}

Answer register_completer(const Call& call) {
  const std::string trigger = call.required("trigger");
  if (trigger.empty() || trigger.find_first_of(" \t\n") != std::string::npos) {
    throw Error("trigger must be the start of a word, such as #");
  }
  return register_typeable(call, Registration::Kind::Completer, trigger);
}

Answer register_shortcut(const Call& call) {
  return register_typeable(call, Registration::Kind::Shortcut, to_lower(call.required("key")));
}

Answer register_flag(const Call& call) {
  return register_typeable(call, Registration::Kind::Flag, typeable_name(call.parameters));
}

Answer register_subcommand(const Call& call) {
  for (const Json& flag : call["flags"]) typeable_name(flag);
  return register_typeable(call, Registration::Kind::Subcommand, typeable_name(call.parameters));
}

Answer get_commands(const Call& call) {
  Json list = Json::array();
  for (const CommandInfo& command : call.runtime.commands()) {
    list.push_back({{"name", command.name},
                    {"description", command.description},
                    {"source", command.source},
                    {"path", command.path.native()}});
  }
  return list;
}

Answer get_flag(const Call& call) {
  FlagValues flags = call.hub.flags();
  if (const std::string model = call.runtime.options().model; !model.empty()) flags["model"] = model;
  const auto found = flags.find(call.required("name"));
  return found == flags.end() ? Json() : Json(found->second);
}

Answer print_lines(const Call& call) {
  const StyledLines lines = call.lines("lines");
  if (const SubcommandCall* subcommand = call.hub.subcommand) {
    if (!write_all(STDOUT_FILENO, subcommand->format_lines(lines)) && errno != EPIPE) throw_errno("cannot write");
  } else {
    for (const StyledLine& line : lines) call.hub.log(call.plugin, plain_text(line));
  }
  return {};
}

Answer print_text(const Call& call) {
  if (!call["lines"].is_null()) return print_lines(call);
  const int fd = call.choice("stream", enum_names<int>({{STDOUT_FILENO, "stdout"}, {STDERR_FILENO, "stderr"}}));
  const std::string text = call.required("text");
  if (call.hub.subcommand == nullptr || (call.hub.selection.background && fd == STDERR_FILENO)) {
    call.hub.log(call.plugin, trim(text));
  } else if (!write_all(fd, isatty(fd) != 0 ? strip_controls(text) : text) && errno != EPIPE) {
    throw_errno("cannot write");
  }
  return {};
}

Answer start_frontend(const Call& call) {
  const Path session_file = resolve_path(call.required("sessionFile"), call.runtime.workspace().cwd);
  const SubcommandCall* const subcommand = call.hub.subcommand.exchange(nullptr);
  if (subcommand == nullptr) throw Error("only a subcommand can start a frontend");
  const ScopeExit take_back([&] { call.hub.subcommand = subcommand; });
  return Json(subcommand->start_frontend(session_file));
}

constexpr Method kCommandMethods[] = {
    {"register_command", register_command, "name description handler complete"},
    {"unregister_command", unregister_command, "name"},
    {"register_completer", register_completer, "trigger handler"},
    {"get_commands", get_commands, ""},
    {"register_shortcut", register_shortcut, "key description handler"},
    {"register_flag", register_flag, "name description takesValue handler"},
    {"get_flag", get_flag, "name"},
    {"register_subcommand", register_subcommand, "name description usage flags handler"},
    {"print", print_text, "text stream lines"},
    {"start_frontend", start_frontend, "sessionFile", kBlocks},
};

}  // namespace

std::span<const Method> command_methods() { return kCommandMethods; }

}  // namespace piso::plugins
