#include "plugins/background.hpp"

#include <algorithm>

#include <fcntl.h>

#include "base/json.hpp"
#include "plugins/boundary/wire.hpp"
#include "plugins/handover.hpp"

namespace piso {
namespace {

/// In the job's process: the connection on which its arguments come and its progress goes.
constexpr int kHandoverFd = 3;

plugins::Connection handover_connection() { return plugins::Connection(Fd(fcntl(kHandoverFd, F_DUPFD_CLOEXEC, 0))); }

/// The subcommand, with the flags that make another piso see what this one sees. The job's own flags win.
std::vector<std::string> job_command_line(const plugins::Hub& hub, const std::vector<std::string>& job) {
  Runtime& runtime = hub.runtime;
  std::vector<std::string> line{job.front(), runtime.workspace().trusted ? "--approve" : "--no-approve"};
  const auto add = [&](const std::string& flag, const std::string& value) { line.insert(line.end(), {flag, value}); };
  const auto job_has = [&](const std::string& flag) {
    return std::ranges::any_of(job, [&](const std::string& word) { return word.substr(0, word.find('=')) == flag; });
  };

  add("--agent-dir", runtime.workspace().agent_dir.root);
  if (!hub.selection.discover) line.emplace_back("--no-extensions");
  if (hub.selection.in_process) line.emplace_back("--in-process");
  for (const Path& file : hub.selection.named) add("--extension", file);

  if (const std::optional<ModelInfo> model = runtime.models().current(); model && !job_has("--model")) {
    add("--model", model->reference());
    if (!job_has("--thinking")) add("--thinking", std::string(name_of(runtime.models().thinking())));
    // The user may have switched to another provider, which must not get the key.
    if (model->provider == runtime.models().flag_key_provider()) add("--api-key", runtime.options().api_key);
  }

  for (const auto& [name, value] : hub.flags()) {
    const plugins::RegistrationPtr flag = hub.registry.find(plugins::Registration::Kind::Flag, name);
    if (job_has("--" + name)) continue;
    const bool takes_value = flag ? bool_field(from_raw(flag->spec), "takesValue") : value != "true";
    line.push_back(takes_value ? fmt::format("--{}={}", name, value) : "--" + name);
  }
  line.insert(line.end(), job.begin() + 1, job.end());
  return line;
}

struct BackgroundJob {
  plugins::Connection connection;
  Child child;

  /// Passes progress to the handler and returns the exit code. On `stop`, detaches the job and returns no value.
  std::optional<int> follow(plugins::Plugin& plugin, const std::string& handler, const std::stop_token& stop) {
    const auto tell = [&](const std::string& news) {
      if (handler.empty()) return;
      plugin.try_invoke(
          {.handler = handler, .purpose = "a job's handler", .input = news, .role = plugins::HandlerRole::Background});
    };
    const std::stop_callback stop_listening(stop, [&] { connection.shut_down(); });
    while (const std::optional<plugins::Packet> packet = connection.receive()) tell(packet->body);
    if (stop.stop_requested()) {
      child.detach();
      return std::nullopt;
    }
    const int code = child.wait();
    tell(dump_json({{"exitCode", code}}));
    return code;
  }
};

}  // namespace

std::vector<std::string> receive_handover() {
  fcntl(kHandoverFd, F_SETFD, FD_CLOEXEC);
  const std::optional<plugins::Packet> packet = handover_connection().receive();
  if (!packet) throw Error("{} is for piso's own use", kHandoverFlag);
  return parse_json(packet->body).get<std::vector<std::string>>();
}

plugins::Tasks::Id plugins::start_background_job(Hub& hub, Plugin& plugin, const std::vector<std::string>& arguments,
                                                 const std::string& handler) {
  const RegistrationPtr command =
      arguments.empty() ? nullptr : hub.registry.find(Registration::Kind::Subcommand, arguments.front());
  if (!command || command->plugin->name() != plugin.name()) {
    throw Error("the first argument must be one of the plugin's own subcommands");
  }
  const std::string command_line = dump_json(job_command_line(hub, arguments));

  auto [ours, theirs] = Connection::open();
  const Command piso{.argv = {hub.runtime.tree().program(), std::string(kHandoverFlag)},
                     .cwd = hub.runtime.workspace().cwd};
  const auto job =
      std::make_shared<BackgroundJob>(BackgroundJob{std::move(ours), {piso, {{kHandoverFd, theirs.fd()}}}});
  job->connection.send(Packet::Kind::Request, 0, {}, command_line);
  return plugin.jobs().start(
      [job, &plugin, handler](const std::stop_token& stop) { return job->follow(plugin, handler, stop); });
}

void plugins::send_progress(const RawJson& progress) {
  handover_connection().send(Packet::Kind::Request, 0, {}, dump_json({{"progress", from_raw(progress)}}));
}

}  // namespace piso
