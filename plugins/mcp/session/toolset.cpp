#include "mcp/session/toolset.hpp"

#include <algorithm>

#include "mcp/session/search.hpp"

namespace mcp {
namespace {

constexpr const char* kSearchTool = "tool_search";

std::string searchable_text(const Offer& offer) {
  // The name counts twice, since it says the most.
  std::vector<std::string> parts{offer.tool.name, offer.tool.name, offer.tool.description};
  for (const auto& [name, property] : offer.tool.parameters["properties"].members()) {
    parts.push_back(name + ' ' + property["description"].string());
  }
  if (offer.server) {
    parts.push_back(offer.server->config().description);
    parts.emplace_back(sdk::utf8_head(offer.server->status().catalog->instructions, 250));
  }
  return sdk::join(parts, " ");
}

/// What the model should know beside the tools that it has found.
std::string notes_on_servers(const Servers& servers, const std::set<ServerPtr>& newly_used, bool found_nothing) {
  constexpr std::size_t kMaxInstructionBytes = 2000;
  std::string notes;
  for (const ServerPtr& server : servers.all()) {
    if (!server->config().may_have(Exposure::Deferred)) continue;
    const Status status = server->status();
    const std::string& name = server->config().name;
    if (status.catalog->tools.empty() && !status.error.empty()) {
      notes += fmt::format("\nThe server {} is not available: {}", name, status.error);
    } else if (found_nothing) {
      std::vector<std::string> tools;
      for (const ServerTool& tool : status.catalog->tools) {
        if (server->config().exposure_of(tool.name) == Exposure::Deferred) tools.push_back(tool.name);
      }
      notes += fmt::format("\nThe server {} has: {}", name, sdk::one_line(sdk::join(tools, ", "), 1000));
    } else if (newly_used.contains(server) && !status.catalog->instructions.empty()) {
      notes += fmt::format("\nThe server {} says of itself:\n{}", name,
                           sdk::utf8_head(status.catalog->instructions, kMaxInstructionBytes));
    }
  }
  return notes;
}

}  // namespace

void Toolset::restore_loaded() {
  loaded_.clear();
  if (!has_deferred()) return;
  for (const Json& entry : context_.host.session().branch()) {
    if (entry["message"]["toolName"].string() != kSearchTool) continue;
    for (const std::string& name : entry["message"]["details"]["loaded"].strings()) {
      if (std::ranges::count(loaded_, name) == 0) loaded_.push_back(name);
    }
  }
}

bool Toolset::needs(const ServerConfig& server) const {
  const auto may_be_its_own = [prefix = qualified_name(server.name, "")](const std::string& name) {
    return name.starts_with(prefix) || !name.starts_with("mcp__");
  };
  return server.may_have(Exposure::Direct) || std::ranges::any_of(loaded_, may_be_its_own);
}

bool Toolset::has_deferred() const {
  return std::ranges::any_of(servers_.all(),
                             [](const ServerPtr& server) { return server->config().may_have(Exposure::Deferred); });
}

bool Toolset::is_active(const std::string& tool) const {
  return std::ranges::count(context_.host.tools().active(), tool) > 0;
}

std::vector<Offer> Toolset::offers() const {
  std::vector<Offer> all = tool_offers(context_, servers_);
  std::ranges::move(resource_offers(context_, servers_), std::back_inserter(all));
  return all;
}

std::vector<sdk::Tool> Toolset::wanted_tools() const {
  const std::vector<Offer> all = offers();
  std::vector<sdk::Tool> tools;
  for (const Offer& offer : all) {
    if (offer.exposure == Exposure::Direct) tools.push_back(offer.tool);
  }
  for (const std::string& name : loaded_) {
    const auto found = std::ranges::find(all, name, [](const Offer& offer) { return offer.tool.name; });
    if (found != all.end() && found->exposure == Exposure::Deferred) tools.push_back(found->tool);
  }
  return tools;
}

void Toolset::publish() {
  std::vector<sdk::Tool> wanted = wanted_tools();
  if (has_deferred()) wanted.insert(wanted.begin(), search_tool());
  const auto is_same = [](const sdk::Tool& one, const sdk::Tool& other) {
    return one.name == other.name && one.description == other.description && one.parameters == other.parameters;
  };
  const auto [outdated, fresh] = std::ranges::mismatch(declared_, wanted, is_same);
  const sdk::Tools host_tools = context_.host.tools();
  for (const sdk::Tool& tool : std::ranges::subrange(outdated, declared_.end())) host_tools.remove(tool.name);
  for (sdk::Tool tool : std::ranges::subrange(fresh, wanted.end())) {
    // By name, since a tool that stays declared may come to belong to a new connection.
    tool.run = [this, name = tool.name](const sdk::ToolRun& call) {
      const auto current = std::ranges::find(declared_, name, &sdk::Tool::name);
      if (current == declared_.end()) fail("its server no longer has the tool {}", name);
      const auto run = current->run;
      return run(call);
    };
    host_tools.add(tool);
  }
  declared_ = std::move(wanted);

  if (std::string section = prompt_section(); section != section_) {
    section_ = std::move(section);
    context_.host.session().set_prompt_section("servers", section_);
  }
}

/// From the configuration alone, so that it is the same in every request.
std::string Toolset::prompt_section() const {
  constexpr std::size_t kMaxLineBytes = 250;
  constexpr std::size_t kMaxSectionBytes = 4096;
  if (!has_deferred() || !is_active(kSearchTool)) return {};
  std::string section = "These MCP servers have more tools. Load the ones you need with tool_search, then call them.";
  for (const ServerPtr& server : servers_.all()) {
    const ServerConfig& config = server->config();
    if (!config.may_have(Exposure::Deferred)) continue;
    section += "\n- " + config.name;
    if (config.description.empty() || section.size() > kMaxSectionBytes) continue;
    section += ": " + sdk::one_line(config.description, kMaxLineBytes);
  }
  return section;
}

sdk::Tool Toolset::search_tool() {
  return {.name = kSearchTool,
          .description = "Find tools of the MCP servers by keywords. Those it finds can be called from then on.",
          .parameters = Json::parse(R"({"type": "object", "required": ["query"], "properties": {
            "query": {"type": "string", "description": "What the tool should do, or its or its server's name."},
            "limit": {"type": "integer", "minimum": 1, "description": "The most tools to load; 8 if absent."}}})"),
          .run = [this](const sdk::ToolRun& run) { return search(run); }};
}

sdk::ToolOutput Toolset::search(const sdk::ToolRun& run) {
  constexpr std::int64_t kUsualLimit = 8;
  servers_.wait_for_all();
  std::vector<Offer> deferred = offers();
  std::erase_if(deferred, [](const Offer& offer) { return offer.exposure != Exposure::Deferred; });
  std::vector<std::string> texts;
  std::ranges::transform(deferred, std::back_inserter(texts), searchable_text);
  std::vector<std::size_t> best = rank_texts(texts, run.arguments["query"].string());
  best.resize(std::min(best.size(), static_cast<std::size_t>(run.arguments["limit"].integer(kUsualLimit))));

  const std::vector<std::string> before = loaded_;
  for (const std::size_t at : best) {
    if (std::ranges::count(loaded_, deferred[at].tool.name) == 0) loaded_.push_back(deferred[at].tool.name);
  }
  publish();

  std::vector<std::string> names;
  std::set<ServerPtr> newly_used;
  std::string text;
  for (const std::size_t at : best) {
    const sdk::Tool& tool = deferred[at].tool;
    if (!is_active(tool.name)) continue;  // The command line rules it out.
    names.push_back(tool.name);
    newly_used.insert(deferred[at].server);
    text += fmt::format("- {}: {}\n", tool.name, sdk::one_line(tool.description, 200));
  }
  for (const Offer& offer : deferred) {
    if (std::ranges::count(before, offer.tool.name) > 0) newly_used.erase(offer.server);
  }
  text = names.empty() ? "No tool matches.\n" : "These tools can be called now:\n" + text;
  return {text + notes_on_servers(servers_, newly_used, best.empty()), {{"loaded", names}}};
}

}  // namespace mcp
