#include "cli/doctor.hpp"

#include <algorithm>
#include <mutex>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "config/folders.hpp"
#include "config/json_file.hpp"
#include "config/own_auth_file.hpp"
#include "config/trust.hpp"
#include "frontends/console.hpp"
#include "providers/http/certificates.hpp"
#include "providers/http/libcurl.hpp"
#include "providers/http/url.hpp"
#include "runtime/runtime.hpp"

namespace piso {
namespace {

/// Keeps what the runtime and the plugins would have shown, each line once.
class Findings final : public Ui {
 public:
  void notify(const std::string& message, Severity severity) override {
    if (severity != Severity::Info) add(message);
  }

  void add(const std::string& problem) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::count(problems_, problem) == 0) problems_.push_back(problem);
  }

  std::vector<std::string> problems() const {
    const std::lock_guard lock(mutex_);
    return problems_;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> problems_;
};

class Doctor {
 public:
  Doctor(const Workspace& workspace, const CommandLine& line, std::stop_token stop)
      : workspace_(workspace), line_(line), stop_(std::move(stop)), redactor_(workspace.agent_dir) {
    redactor_.add(line.options.api_key);
  }

  int run() {
    row("piso", fmt::format("{}, in {}", version(), InstallTree::of_this_program().prefix.native()));
    examine([&] { show_files(); });
    examine([&] { show_network(); });
    examine([&] {
      Runtime runtime(workspace_, InstallTree::of_this_program(), Log(), findings_);
      const EventBus::Observation trouble(runtime.bus(), [this](const Event& happened) {
        if (const auto* failure = std::get_if<event::ExtensionError>(&happened)) {
          findings_->add(fmt::format("plugin {}: {}", failure->plugin, failure->error));
        }
      });
      std::optional<PluginHost> plugins;  // One of them may bring the model.
      examine([&] { plugins.emplace(runtime, line_.plugins).set_flags({}); });
      examine([&] { show_model(runtime); });
      const std::vector<std::string> unused = pi_only_resources(workspace_, *runtime.settings());
      if (!unused.empty()) row("only for pi", join(unused, ", "));
      if (plugins) show_plugins(runtime, *plugins);
    });
    const std::vector<std::string> problems = findings_->problems();
    print_out(problems.empty() ? "\nNothing is wrong that piso can see without a request.\n" : "\nProblems:\n");
    for (const std::string& problem : problems) print_out(redactor_.redact(fmt::format("- {}\n", problem)));
    return problems.empty() ? 0 : 1;
  }

 private:
  void examine(const std::function<void()>& part) {
    try {
      part();
    } catch (const Error& error) {
      findings_->add(error.what());
    }
  }

  void row(std::string_view label, const std::string& text) {
    print_out(redactor_.redact(fmt::format("{:13}{}\n", label, text)));
  }

  void show_files() {
    const AgentDir& agent_dir = workspace_.agent_dir;
    const bool is_named = !environment_variable("PI_CODING_AGENT_DIR").empty();
    row("agent dir", fmt::format("{} ({})", agent_dir.root.native(),
                                 !line_.agent_dir.empty() ? "from --agent-dir"
                                 : is_named               ? "from $PI_CODING_AGENT_DIR"
                                                          : "the default"));
    const bool is_passed_over = !workspace_.trusted && has_project_resources(agent_dir, workspace_.cwd);
    row("project", workspace_.cwd.native() + (workspace_.trusted ? " (trusted)"
                                              : is_passed_over   ? " (not trusted, so its .pi is not used)"
                                                                 : ""));
    std::vector<Path> files{agent_dir / "models.json", agent_dir / "models-store.json", agent_dir / "auth.json",
                            agent_dir.own_auth_file(), agent_dir / "keybindings.json"};
    for (const Path& folder : workspace_.config_folders()) files.insert(files.begin(), folder / "settings.json");
    for (const Path& file : files) {
      if (!is_present(file)) continue;
      row("config", file.native());
      if (file.filename() != "models-store.json") examine([&] { read_json_file(file); });
      std::error_code unknown;
      if (file.filename() == "auth.json" &&
          (fs::status(file, unknown).permissions() & fs::perms::others_read) != fs::perms::none) {
        findings_->add(fmt::format("other users may read {}: give it mode 600", file.native()));
      }
    }
    row("log", agent_dir.log_file().native() + " (PISO_DEBUG=1 adds each request)");
  }

  void show_network() {
    libcurl();
    for (const char* variable : {"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"}) {
      if (!environment_variable(variable).empty()) row("proxy", fmt::format("from ${}", variable));
    }
    for (const std::string& fault : named_certificates().faults) findings_->add(fault);
  }

  std::string origin_of_model(Runtime& runtime) const {
    if (!line_.options.model.empty()) return "from --model";
    for (const Path& folder : workspace_.config_folders()) {
      const Json file = read_json_file(folder / "settings.json").value_or(Json());
      if (file.contains("defaultModel") || file.contains("defaultProvider") || file.contains("enabledModels")) {
        return "from " + (folder / "settings.json").native();
      }
    }
    return runtime.models().is_scoped() ? "from --models" : "of the first provider that can be used";
  }

  void show_model(Runtime& runtime) {
    if (!runtime.settings()->http_proxy.empty()) row("proxy", "from the setting httpProxy");
    Options options = line_.options;
    options.mode = Mode::Print;
    runtime.configure(options);
    const ModelInfo model = runtime.models().required();
    row("model", fmt::format("{} ({})", model.reference(), origin_of_model(runtime)));
    row("",
        fmt::format("a window of {} tokens, thinking {}", model.context_window, name_of(runtime.models().thinking())));
    if (model.api == "mock") return;
    const ProviderStatus status = runtime.models().registry().status(model.provider);
    if (const std::string server = origin_of(model.base_url); !server.empty()) {
      row("server", fmt::format("{}, in the format {}", server, model.api));
    }
    row("credential", status.key_origin.empty() ? "none" : "from " + status.key_origin);
    if (!status.problem.empty()) throw Error("{}", status.problem);
    runtime.models().connection();  // Throws for a format that piso does not speak.
    // This runs a `!command`, to see that it works.
    if (!runtime.models().registry().credentials(model, stop_).is_sign_in) return;
    if (string_field(OwnAuthFile::entry(workspace_.agent_dir, model.provider), "refresh").empty()) {
      throw Error("the sign-in has ended; use piso auth login {}", model.provider);
    }
  }

  /// A plugin tells its own state, through a subcommand whose usage begins with `status`.
  void show_plugins(Runtime& runtime, PluginHost& plugins) {
    const std::vector<std::string> names = runtime.extensions().plugin_names();
    row("plugins", names.empty() ? "none" : join(names, ", "));
    for (const SubcommandSpec& subcommand : plugins.subcommands()) {
      if (split(subcommand.usage, ' ').front() != "status") continue;
      print_out(fmt::format("\npiso {} status\n", subcommand.name));
      examine([&] {
        const auto no_session = [](const Path&) -> int { throw Error("a status cannot open a session"); };
        if (plugins.run_subcommand({subcommand.name, {"status"}, {}, no_session, format_for_stdout}, stop_) != 0) {
          throw Error("piso {} status failed", subcommand.name);
        }
      });
    }
  }

  const Workspace& workspace_;
  const CommandLine& line_;
  const std::stop_token stop_;
  CredentialRedactor redactor_;
  const std::shared_ptr<Findings> findings_ = std::make_shared<Findings>();
};

}  // namespace

int run_doctor(const Workspace& workspace, const CommandLine& line, const std::stop_token& stop) {
  return Doctor(workspace, line, stop).run();
}

}  // namespace piso
