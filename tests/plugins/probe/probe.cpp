// A plugin that does as `<agent-dir>/NAME.json` says and logs all that crosses the boundary to NAME.log, so that the
// black-box tests can use any part of the API. tests/e2e/harness/probe.py writes the script.
#include <atomic>
#include <csignal>
#include <fstream>
#include <iostream>
#include <thread>

#include <piso/plugin.hpp>
#include <unistd.h>

namespace {

using namespace piso::sdk;

class Probe {
 public:
  explicit Probe(const piso_host& host) : connection_(host) {}

  Json invoke(std::uint64_t id, std::string_view handler, const Json& input) {
    if (handler == "init") read_script();
    const Json script = script_[handler];
    if (!script["quiet"].boolean()) log({{"handler", handler}, {"input", input}, {"pid", getpid()}});
    for (const Json& step : script["steps"].items()) step.is_string() ? act(step.string(), id) : call(step, id);
    return script["reply"];
  }

  void cancel(std::uint64_t id) { cancelled_.at(id % cancelled_.size()) = id; }

 private:
  void read_script() {
    const HostInfo info = Host(connection_).info();
    script_ = Host(connection_).read_json_file(info.agent_dir + '/' + info.plugin + ".json");
    log_file_ = info.agent_dir + '/' + info.plugin + ".log";
  }

  void log(const Json& record) const { std::ofstream(log_file_, std::ios::app) << record.dump() + '\n'; }

  void call(const Json& step, std::uint64_t id) const {
    const std::string method = step["call"].string();
    try {
      const Json parameters = method == "report_update" ? step["with"].with("invocation", id) : step["with"];
      log({{"call", method}, {"result", connection_.call(method, parameters)}});
    } catch (const Error& error) {
      log({{"call", method}, {"error", error.what()}});
    }
  }

  void act(const std::string& action, std::uint64_t id) const {
    if (action == "throw") throw Error("thrown on purpose");
    if (action == "abort") std::abort();
    if (action == "segfault" && std::signal(SIGSEGV, SIG_DFL) != SIG_ERR) std::raise(SIGSEGV);
    if (action == "print") std::cout << "\x1b[2Jstray output" << std::endl;
    while (action == "hang" || (action == "await cancel" && cancelled_.at(id % cancelled_.size()) != id)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    log({{"did", action}});
  }

  mutable detail::Connection connection_;
  Json script_;
  std::string log_file_;
  std::array<std::atomic<std::uint64_t>, 16> cancelled_{};
};

piso_status invoke(void* self, std::uint64_t id, piso_text handler, piso_text input, piso_sink result) {
  return detail::reply_with(result, [&] {
    return static_cast<Probe*>(self)->invoke(id, detail::from_abi(handler),
                                             Json::adopt(std::string(detail::from_abi(input))));
  });
}

}  // namespace

extern "C" constinit const piso_plugin piso_plugin_entry{
    sizeof(piso_plugin),
    PISO_ABI_MAJOR,
    "1.0.0",
    "Follows a script",
    [](const piso_host* host) -> void* { return new Probe(*host); },
    invoke,
    [](void* self, std::uint64_t id) { static_cast<Probe*>(self)->cancel(id); },
    [](void* self) { delete static_cast<Probe*>(self); }};
