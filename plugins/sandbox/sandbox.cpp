#include "sandbox.hpp"

#include <cstring>

#include <fmt/core.h>
#include <piso/text.hpp>

#include "secrets.hpp"

namespace sandbox {
namespace {

using piso::sdk::Error;

constexpr std::string_view kAdvice =
    "Do not look for a way around it. If the task needs this, use bash_outside_sandbox or tell the user.";

/// How programs report what the sandbox forbids.
std::vector<std::string> signs_of_refusal(bool has_network) {
  std::vector<std::string> signs{"Read-only file system",
                                 "ermission denied",
                                 "Operation not permitted",
                                 "Device or resource busy",
                                 "EROFS",
                                 "EACCES",
                                 "no new privileges",
                                 "bwrap: ",
                                 "Cannot connect to the Docker",
                                 "connection to your authentication agent"};
  if (has_network) return signs;
  signs.insert(signs.end(), {"Network is unreachable", "onnection refused", "ould not resolve", "name resolution",
                             "failure resolving", "Failed to connect", "ENETUNREACH", "ECONNREFUSED", "EAI_AGAIN",
                             "ENOTFOUND", "dial tcp"});
  return signs;
}

}  // namespace

TempFolder::TempFolder() {
  std::string name = fs::temp_directory_path() / "piso-sandbox-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw Error(fmt::format("cannot make {}: {}", name, std::strerror(errno)));
  path_ = real_path(name);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Sandbox::Sandbox(piso::sdk::Host host)
    : host_(host),
      project_(real_path(host.info().cwd)),
      home_(real_path(variable("HOME"))),
      agent_dir_(real_path(host.info().agent_dir)),
      config_(read_config(host)),
      repositories_(find_repositories(project_)),
      secret_variables_(secret_variables([&](const std::string& value) {
        const std::string text = piso::sdk::sanitize_utf8(value);
        return host.redact_credentials(text) != text;
      })) {
  const auto is_home = [&](const Path& path) { return is_within(home_, real_path(path)); };
  if (is_home(project_) && std::ranges::none_of(config_.writable, is_home)) {
    throw Error(
        fmt::format("{} holds your whole home folder; start piso in the folder of a project, or list \"~\" as "
                    "writable in sandbox.json",
                    project_.native()));
  }

  fixed_rules_.set("/tmp", Access::Replaced);
  fixed_rules_.set("/run", Access::Hidden);  // It holds the sockets of the system's services.
  fixed_rules_.set(project_, Access::Writable);
  fixed_rules_.set(temp_folder_.path(), Access::Writable);
  for (const Path& folder : repositories_.own_git_folders) fixed_rules_.set(folder, Access::Writable);
  for (const Path& path : config_.writable) {
    if (!is_there(path)) host.ui().warn(fmt::format("sandbox: the writable path {} does not exist", path.native()));
    fixed_rules_.set(path, Access::Writable);
  }
  for (const Path& path : {home_, agent_dir_, Path("/run/current-system")}) fixed_rules_.reveal(path);
  for (const Path& top : repositories_.tops) fixed_rules_.reveal(top);
  for (const Path& path : config_.read_only) fixed_rules_.reveal(path);
  if (config_.network) fixed_rules_.reveal("/etc/resolv.conf");
  bubblewrap_ = find_bubblewrap(fixed_rules_);

  std::vector<std::string> trial = launcher_argv(current_rules({}), project_);
  trial.insert(trial.end(), {"/bin/sh", "-c", "echo confined"});
  const piso::sdk::ExecResult result = host.processes().exec(trial, {.timeout = std::chrono::seconds(10)});
  if (result.out != "confined\n") {
    throw Error(
        fmt::format("bubblewrap cannot run here ({}). It needs user namespaces, which a container or AppArmor "
                    "may forbid; allow them for {}",
                    piso::sdk::one_line(result.err, 300), bubblewrap_.native()));
  }
}

FileRules Sandbox::current_rules(const std::vector<std::string>& programs) const {
  FileRules rules = fixed_rules_;
  for (const std::string& program : programs) rules.reveal(program);
  for (const Path& path : {project_ / ".pi", agent_dir_, home_ / ".pi", home_ / ".gitconfig", home_ / ".config/git"}) {
    rules.protect(path);
  }
  for (const Path& top : repositories_.tops) {
    for (const Path& path : git_control_paths(top)) rules.protect(path);
  }
  for (const Path& path : config_.read_only) rules.protect(path);
  for (const auto& paths : {secret_paths(home_, agent_dir_), config_.hidden, open_sockets()}) {
    for (const Path& path : paths) rules.hide(path);
  }
  return rules;
}

std::vector<std::string> Sandbox::launcher_argv(const FileRules& rules, const Path& cwd) const {
  std::vector<std::string> argv = bubblewrap_arguments({rules, temp_folder_.path(), cwd, config_.network});
  argv.insert(argv.begin(), bubblewrap_);
  return argv;
}

/// This only words the refusal well. The mounts would refuse the call too.
std::string Sandbox::refusal_of_file(const FileRules& rules, const std::string& tool, const Path& path) const {
  const bool writes = tool == "write" || tool == "edit";
  const Path real = real_path(path);
  const Access access = rules.access_to(real);
  if (access == Access::Hidden) return fmt::format("The sandbox hides {}.", real.native());
  if (access == Access::ReadOnly && writes) return fmt::format("The sandbox allows no change to {}.", real.native());
  if (access == Access::Replaced && is_there(real) &&
      !is_there(temp_folder_.path() / real.lexically_relative("/tmp"))) {
    return fmt::format("The sandbox has a /tmp of its own, and cannot reach {}.", real.native());
  }
  return {};
}

void Sandbox::confine(piso::sdk::event::ToolLaunch& launch) const {
  std::error_code ignored;
  fs::create_directory(project_ / ".pi", ignored);  // Only what exists can be made read-only.

  check_repositories();
  const FileRules rules = current_rules(launch.programs());
  if (const Path path = launch.path(); !path.empty()) {
    const std::string refusal = refusal_of_file(rules, launch.tool_name(), path);
    if (!refusal.empty()) return launch.block(fmt::format("{} {}", refusal, kAdvice));
  }
  launch.launch_with({.argv = launcher_argv(rules, real_path(launch.cwd())),
                      .unset_variables = secret_variables_,
                      .temp_folder = temp_folder_.path(),
                      .signs = signs_of_refusal(config_.network),
                      .note = fmt::format("[The sandbox is the likely cause. It allows changes only in the project and "
                                          "/tmp, but not to git's hooks and config or .pi/. It hides secrets{}. {}]",
                                          config_.network ? "" : " and has no network", kAdvice)});
}

void Sandbox::check_repositories() const {
  for (const Path& top : repositories_.tops) {
    if (!remove_planted_commondir(top)) continue;
    host_.ui().warn(
        fmt::format("sandbox: a file commondir appeared in the git folder of {}. It could make git run other "
                    "hooks, so it was removed.",
                    top.native()));
  }
}

}  // namespace sandbox
