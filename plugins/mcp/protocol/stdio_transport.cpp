// A server that is a child process, with one message a line.
#include <atomic>
#include <condition_variable>

#include "mcp/protocol/framing.hpp"
#include "mcp/protocol/transport.hpp"

namespace mcp {
namespace {

class StdioTransport final : public Transport {
 public:
  StdioTransport(const sdk::Processes::Child& child, Receiver receiver)
      : child_(child), receiver_(std::move(receiver)) {}

  void send(const Outgoing& outgoing, const std::stop_token& /*stop*/) override {
    ++writers_;
    try {
      child_.write(outgoing.message.dump() + '\n');
      --writers_;
    } catch (const sdk::Error&) {
      --writers_;
      // If it has ended, the reader tells why.
      if (!wait_for_end()) fail("it has closed its input");
    }
  }

  void listen(const StringMap& /*headers*/, const std::stop_token& /*stop*/) override {}

  void close() override try {
    // Closing the input would wait for a write that the server does not take.
    if (writers_ == 0) {
      child_.close_input();
      if (wait_for_end()) return;
    }
    child_.close();
    wait_for_end(2 * kTimeToEnd);
  } catch (const sdk::Error&) {
    wait_for_end(2 * kTimeToEnd);  // The reader is closing it.
  }

  /// The work of a thread, for as long as the program lives.
  void read_all() {
    try {
      read_until_exit();
    } catch (const sdk::Error&) {
      receiver_.on_broken(std::current_exception());
    }
    try {
      child_.close();
    } catch (const sdk::Error&) {
      // close() came first.
    }
    const std::lock_guard lock(mutex_);
    has_ended_ = true;
    ended_.notify_all();
  }

 private:
  static constexpr Millis kTimeToEnd{500};
  static constexpr std::size_t kKeptErrorBytes = 380;
  static constexpr std::size_t kMaxStrayLines = 10'000;

  void read_until_exit() {
    LineSplitter lines;
    std::string errors;
    for (;;) {
      const auto output = child_.read();
      errors = std::string(sdk::utf8_tail(errors + output.err, kKeptErrorBytes));
      for (const std::string& line : lines.feed(output.out)) deliver(line);
      if (!output.exit_code) continue;
      fail<Exited>("it ended with exit code {}{}{}", *output.exit_code, errors.empty() ? "" : ": ", shown(errors));
    }
  }

  /// Many servers log to their output by mistake, so other lines are passed over until they become a flood.
  void deliver(const std::string& line) {
    const std::vector<Json> messages = parse_messages(line);
    stray_lines_ = messages.empty() ? stray_lines_ + 1 : 0;
    if (stray_lines_ > kMaxStrayLines) {
      fail("it printed {} lines in a row that are no messages, such as: {}", kMaxStrayLines, shown(line));
    }
    for (const Json& message : messages) receiver_.on_message(message);
  }

  bool wait_for_end(Millis max_wait = kTimeToEnd) {
    std::unique_lock lock(mutex_);
    return ended_.wait_for(lock, max_wait, [this] { return has_ended_; });
  }

  const sdk::Processes::Child child_;
  const Receiver receiver_;
  std::atomic<int> writers_ = 0;
  std::size_t stray_lines_ = 0;
  std::mutex mutex_;
  std::condition_variable ended_;
  bool has_ended_ = false;
};

}  // namespace

std::shared_ptr<Transport> start_stdio_transport(const Context& context, const ServerConfig& config,
                                                 Receiver receiver) {
  Json environment = Json::object();
  for (const auto& [name, value] : config.environment) {
    environment = environment.with(name, expand_value(context, name, value));
  }
  const auto child = context.host.processes().spawn(config.argv, {.cwd = config.cwd, .environment = environment});
  auto transport = std::make_shared<StdioTransport>(child, std::move(receiver));
  context.workers.start([transport] { transport->read_all(); });
  return transport;
}

}  // namespace mcp
