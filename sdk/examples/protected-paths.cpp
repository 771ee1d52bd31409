// Keeps write and edit away from the names in protected-paths.json. It does not watch bash.
#include <filesystem>

#include <piso/plugin.hpp>

using namespace piso::sdk;

struct ProtectedPaths {
  explicit ProtectedPaths(Host host) {
    const Config config = host.config("protected-paths", {{"names", Json::array({".env", ".git", "node_modules"})}});
    host.on<event::ToolCall>([names = config["names"].strings()](event::ToolCall& call) {
      if (call.tool_name() != "write" && call.tool_name() != "edit") return;
      const std::string typed = call.input()["path"].string();
      // The tools drop a leading @, and follow links.
      for (const auto& part : std::filesystem::weakly_canonical(typed.substr(typed.starts_with('@') ? 1 : 0))) {
        if (std::ranges::count(names, part.string()) > 0) call.block(part.string() + " is protected.");
      }
    });
  }
};

PISO_PLUGIN(ProtectedPaths, "1.0.0", "Refuses changes to protected files")
