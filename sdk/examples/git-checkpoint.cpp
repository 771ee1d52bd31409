// Records the tracked files before each prompt, without touching them. /rewind brings back the last record.
#include <piso/plugin.hpp>

using namespace piso::sdk;

struct GitCheckpoint {
  explicit GitCheckpoint(Host host) {
    host.on<event::BeforeAgentStart>([host](auto&) {
      ExecResult commit = host.processes().exec({"git", "stash", "create"});
      if (commit.code == 0 && commit.out.empty()) commit = host.processes().exec({"git", "rev-parse", "HEAD"});
      if (commit.code == 0) host.session().append_entry("checkpoint", commit.out.substr(0, commit.out.find('\n')));
    });

    host.commands().add("rewind", "Restore the tracked files as they were before the last prompt", [host](auto&) {
      const std::vector<Json> checkpoints = host.session().custom_entries("checkpoint");
      if (checkpoints.empty()) return host.ui().warn("There is no checkpoint.");
      if (!host.ui().confirm("Rewind?", "Later changes to tracked files are lost.")) return;
      const ExecResult restore =
          host.processes().exec({"git", "restore", "--source=" + checkpoints.back()["data"].string(), ":/"});
      restore.code == 0 ? host.ui().notify("Restored.") : host.ui().error(restore.err);
    });
  }
};

PISO_PLUGIN(GitCheckpoint, "1.0.0", "Takes a git checkpoint before each prompt")
