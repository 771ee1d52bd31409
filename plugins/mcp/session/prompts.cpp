#include "mcp/session/prompts.hpp"

#include <algorithm>

#include "mcp/session/offers.hpp"
#include "mcp/session/results.hpp"

namespace mcp {
namespace {

std::string usage_of(const ServerPrompt& prompt) {
  std::string usage;
  for (const auto& [name, is_required] : prompt.parameters) usage += is_required ? ' ' + name : " [" + name + ']';
  return usage;
}

/// Takes from the front what stands between double quotes, or else a word, or with `takes_all` the rest.
std::string take_argument(std::string_view& text, bool takes_all) {
  const std::size_t closing = text.starts_with('"') ? text.find('"', 1) : text.npos;
  const bool is_quoted = closing != text.npos && (!takes_all || closing + 1 == text.size());
  const std::size_t unquoted_end = takes_all ? text.npos : text.find_first_of(" \t\n");
  const std::size_t end = is_quoted ? closing + 1 : unquoted_end;
  const std::string_view argument = text.substr(0, end);
  text = sdk::trim(text.substr(argument.size()));
  return std::string(is_quoted ? argument.substr(1, argument.size() - 2) : argument);
}

Json prompt_arguments(const std::string& command, const ServerPrompt& prompt, std::string_view text) {
  Json arguments = Json::object();
  text = sdk::trim(text);
  for (const ServerPrompt::Parameter& parameter : prompt.parameters) {
    if (text.empty() && parameter.is_required) fail("usage: /{} {}", command, shown(usage_of(prompt)));
    const std::string value = take_argument(text, &parameter == &prompt.parameters.back());
    if (!value.empty()) arguments = arguments.with(parameter.name, value);
  }
  if (!text.empty()) fail("/{} takes no arguments", command);
  return arguments;
}

}  // namespace

void PromptCommands::publish() {
  std::map<std::string, Entry> wanted;
  for (const ServerPtr& server : servers_.all()) {
    const auto catalog = server->status().catalog;
    for (const ServerPrompt& prompt : catalog->prompts) {
      wanted.try_emplace(qualified_name(server->config().name, prompt.name), Entry{server, prompt});
    }
  }
  const sdk::Commands commands = context_.host.commands();
  for (const auto& [name, entry] : entries_) {
    if (!wanted.contains(name)) commands.remove(name);
  }
  for (const auto& [name, entry] : wanted) {
    if (entries_.contains(name)) continue;
    const auto run = [this, command = name](const sdk::CommandRun& typed) {
      context_.host.session().send_user_message(expand(command, typed.arguments, typed.stop));
    };
    commands.add(name, shown(usage_of(entry.prompt) + ' ' + entry.prompt.description), run);
  }
  entries_ = std::move(wanted);
}

std::string PromptCommands::expand(const std::string& command, std::string_view arguments,
                                   const std::stop_token& stop) const {
  if (!entries_.contains(command)) fail("no MCP server has the prompt /{}", shown(command));
  const auto [server, prompt] = entries_.at(command);
  const Json params{{"name", prompt.name}, {"arguments", prompt_arguments(command, prompt, arguments)}};
  std::vector<std::string> parts;
  for (const Json& message : ask_server(context_, server, "prompts/get", params, {.stop = stop})["messages"].items()) {
    const Json content = content_for_model(server->config().name, std::vector<Json>(1, message["content"]));
    const std::string text = content[0]["type"] == "image" ? "[An image is left out.]" : sdk::text_of(content);
    parts.push_back(message["role"].string() == "assistant" ? "Assistant: " + text : text);
  }
  std::string whole = sdk::join(parts, "\n\n");
  if (sdk::trim(whole).empty()) fail("the prompt /{} is empty", command);
  return whole;
}

}  // namespace mcp
