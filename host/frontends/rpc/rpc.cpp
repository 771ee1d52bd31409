// RPC mode: commands on stdin; responses, events and requests for the user on stdout.
//
// One thread reads stdin. It hands a dialog's answer straight to ClientUi, and posts each command to the Dispatcher,
// which the main thread runs. The server ends when stdin ends, stdout breaks or a signal comes, or once it is idle
// after a plugin's `shutdown`.
#include <array>
#include <thread>

#include <poll.h>
#include <unistd.h>

#include "base/utility.hpp"
#include "frontends/frontends.hpp"
#include "frontends/rpc/client_ui.hpp"
#include "frontends/rpc/commands.hpp"
#include "frontends/rpc/dispatcher.hpp"
#include "frontends/rpc/line_splitter.hpp"

namespace piso {
namespace rpc {
namespace {

constexpr std::size_t kMaxCommandBytes = 32 << 20;
constexpr Millis kMaxHold{1000};

/// Feeds `lines` until stdin ends or `stop`.
void read_stdin(LineSplitter& lines, const std::stop_token& stop) {
  const Wakeup wakeup;
  const std::stop_callback wake(stop, [&] { wakeup.signal(); });
  std::array<char, 1 << 16> buffer{};
  while (!stop.stop_requested()) {
    std::array<pollfd, 2> ready{{{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = wakeup.fd(), .events = POLLIN}}};
    if (poll(ready.data(), ready.size(), -1) < 0 && errno != EINTR) throw_errno("cannot wait for commands");
    if (ready[0].revents == 0) continue;
    const std::string_view bytes = read_some(STDIN_FILENO, buffer);
    if (bytes.empty()) return lines.end_line();
    lines.feed(bytes);
  }
}

class Server {
 public:
  explicit Server(Runtime& runtime)
      : runtime_(runtime), out_(runtime.bus()), commands_(runtime), former_ui_(runtime.set_ui(ui_)) {}

  ~Server() {
    runtime_.set_ui(former_ui_);
    ui_->disconnect();
  }

  int serve(const std::stop_token& signal) {
    const std::stop_callback end_on_signal(signal, [this] { end(); });
    const EventBus::Observation observation(runtime_.bus(), [this](const Event& event) { observe(event); });
    // Reading starts first, since a plugin may open a dialog as soon as the session starts.
    const std::jthread reader([this] { read_commands(); });
    const std::jthread shutdown_watcher([this] { end_when_a_plugin_asks(); });
    const ScopeExit end_threads([this] { end(); });

    runtime_.start();
    dispatcher_.run(ended_.get_token());

    end();
    commands_.stop_for_good();
    runtime_.shutdown(signal);
    dispatcher_.wait_until_idle();
    return out_.broken() ? 1 : 0;
  }

 private:
  void end() {
    ended_.request_stop();
    end_requested_.request_stop();
  }

  void observe(const Event& event) {
    if (std::holds_alternative<event::ShutdownRequested>(event)) end_requested_.request_stop();
    if (std::holds_alternative<event::CompactionStart>(event)) dispatcher_.let_next_start();
    if (out_.broken()) end();
  }

  void end_when_a_plugin_asks() {
    wait_for_stop(end_requested_.get_token());
    dispatcher_.wait_until_idle(ended_.get_token());
    if (!ended_.stop_requested()) runtime_.wait_until_idle();
    end();
  }

  void read_commands() {
    try {
      LineSplitter lines(kMaxCommandBytes, [this](std::optional<std::string_view> line) { take(line); });
      read_stdin(lines, ended_.get_token());
    } catch (const std::exception& error) {
      former_ui_->notify(error.what(), Severity::Error);
    }
    ui_->end_dialogs();
    dispatcher_.close();
  }

  void take(std::optional<std::string_view> line) {
    try {
      if (!line) throw Error("it is longer than {} MiB", kMaxCommandBytes >> 20);
      Json command = parse_json(*line);
      if (!command.is_object()) throw Error("it is not a JSON object");
      if (string_field(command, "type") == "extension_ui_response") return ui_->take_response(std::move(command));
      post(std::move(command));
    } catch (const Error& error) {
      Call({{"type", "parse"}}, out_).fail(fmt::format("Failed to parse command: {}", error.what()));
    }
  }

  void post(Json command) {
    auto job = [this, command = std::move(command)](const Dispatcher::LetNextStart& let_next_start) mutable {
      Call call(std::move(command), out_, let_next_start);
      commands_.run(call);
      if (out_.broken()) end();
    };
    dispatcher_.post(std::move(job), ended_.get_token());
  }

  Runtime& runtime_;
  EventStream out_;
  Commands commands_;
  std::shared_ptr<ClientUi> ui_ = std::make_shared<ClientUi>(out_);
  std::shared_ptr<Ui> former_ui_;
  std::stop_source end_requested_;
  std::stop_source ended_;
  Dispatcher dispatcher_{kMaxHold};
};

}  // namespace
}  // namespace rpc

int run_rpc(Runtime& runtime, const std::stop_token& stop) { return rpc::Server(runtime).serve(stop); }

}  // namespace piso
