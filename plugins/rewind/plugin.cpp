// Records the project's files before each prompt, so that /rewind can take back what the agent did. The folder store/
// knows files and records, and nothing of piso. This file and command.cpp tie the records to the conversation.
#include <future>
#include <set>

#include <piso/plugin.hpp>

#include "command.hpp"
#include "prompts.hpp"
#include "wording.hpp"

namespace rewinding {
namespace {

using namespace piso::sdk;
using namespace std::chrono_literals;

constexpr std::string_view kDefaults =
#include "embedded/rewind.json.inc"
    ;
constexpr std::string_view kSchema =
#include "embedded/rewind.schema.json.inc"
    ;

StoreOptions read_options(Host host) {
  const Config config = host.config("rewind", Json::parse(kDefaults), Json::parse(kSchema));
  const auto megabytes = [&](std::string_view key) { return static_cast<std::uint64_t>(config[key].integer()) << 20; };
  const HostInfo info = host.info();
  return {.agent_dir = fs::weakly_canonical(info.agent_dir),
          .project = fs::current_path(),
          .max_file_bytes = megabytes("maxFileMegabytes"),
          .max_store_bytes = megabytes("maxStoreMegabytes"),
          .keep = std::chrono::days(config["keepDays"].integer())};
}

class RewindPlugin {
 public:
  explicit RewindPlugin(Host host) : host_(host), options_(read_options(host)) {
    host.on<event::SessionStart>([this](event::SessionStart&) {
      options_.session_file = fs::weakly_canonical(host_.session().info().exact_file);
      tell_of_unfinished_rewind();
    });
    host.on<event::MessageEnd>([this](event::MessageEnd& end) {
      if (is_prompt(end.message())) record(end.stop);
    });
    host.commands().add("rewind", "Take back the files, the conversation or both, to before a prompt",
                        [this](const CommandRun& run) { run_rewind_command(host_, options_, run); });
  }

 private:
  void tell_of_unfinished_rewind() const {
    const History history = read_history(options_.history_file());
    if (!history.unfinished) return;
    host_.ui().warn(std::string("A rewind of this project was cut off. /rewind finish completes it, and /rewind ") +
                    (history.is_undo_unfinished ? "redo" : "undo") + " takes it back.");
  }

  void record(const std::stop_token& stop) {
    // A first record can outlast a handler's time limit, which does not count the time in a method of the host.
    auto work = std::async(std::launch::async, [options = options_, stop] { return Store(options, stop).record(); });
    if (work.wait_for(500ms) != std::future_status::ready) {
      host_.ui().set_status("rewind", "recording files");
      while (work.wait_for(1ms) != std::future_status::ready) host_.sleep(20ms);
      host_.ui().set_status("rewind", "");
    }
    try {
      Record record = work.get();
      note_record(host_.session(), record.id);
      tell_of_new_omissions(std::move(record.omissions));
    } catch (const std::exception& error) {
      if (!stop.stop_requested())
        host_.ui().warn(std::string("The files cannot be rewound to this prompt: ") + error.what());
    }
  }

  void tell_of_new_omissions(std::vector<Omission> omissions) {
    std::erase_if(omissions, [&](const Omission& omission) { return !told_omissions_.insert(omission.path).second; });
    if (!omissions.empty()) host_.ui().warn("/rewind cannot take back changes to " + describe_omissions(omissions));
  }

  Host host_;
  StoreOptions options_;
  std::set<std::string> told_omissions_;
};

}  // namespace
}  // namespace rewinding

PISO_PLUGIN(rewinding::RewindPlugin, "1.1.0", "Records the project's files before each prompt, and takes changes back")
