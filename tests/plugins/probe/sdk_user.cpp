// Uses the parts of the C++ SDK that no example does, for the black-box tests.
#include <latch>

#include <piso/plugin.hpp>

using namespace piso::sdk;
using namespace std::chrono_literals;

class SdkUser {
 public:
  explicit SdkUser(Host host) : host_(host), ui_(host.ui()) {
    add_tools();
    host.guard<event::ToolResult>([](event::ToolResult& result) {
      if (result.text().starts_with("secret")) throw Error("the redactor broke");
    });
    host.commands().add("count", "-", [this](const CommandRun&) { count(); });
    host.commands().add("hurry", "-", [this](const CommandRun&) {
      ui_.notify(ui_.with({.timeout = 50ms}).confirm("Quick?", "") ? "answered" : "too late", "warning");
    });
    host.commands().add(
        "drink", "-", [this](const CommandRun& run) { ui_.notify("drinking " + run.arguments); },
        [](const std::string& prefix) {
          return prefix.starts_with("t") ? Suggestions{{"tea", "hot"}} : Suggestions();
        });
    host.commands().add_completer("#", [](const std::string&) { return Suggestions{{"#42", "an issue"}}; });
    ui_.filter_keys([](const Key& key) { return std::vector{key.text == "~" ? Key{"a", "tilde"} : key}; });
    ui_.set_header([](const View&) { return Lines{{{"MY HEADER"}}}; });
  }

 private:
  using Suggestions = std::vector<Commands::Suggestion>;

  void add_tools() {
    host_.tools().add({.name = "meet", .description = "Ends once three calls run", .run = [this](const ToolRun&) {
                         host_.unlocked([this] { meeting_.arrive_and_wait(); });
                         return std::to_string(++met_);
                       }});
    host_.tools().add({.name = "echo", .description = "Talks to a program", .run = [this](const ToolRun& run) {
                         return echo(run.arguments["text"].string(), run.arguments["times"].integer());
                       }});
  }

  ToolOutput echo(const std::string& piece, std::int64_t times) const {
    std::string sent;
    while (times-- > 0) sent += piece;
    const Processes::Child child = host_.processes().spawn({"sh", "-c", "cat; exit 3"});
    child.write(sent);
    child.close_input();
    std::string received;
    Processes::Child::Output output;
    while (!output.exit_code) received += (output = child.read()).out;
    child.close();
    return (received == sent ? "the same, exit code " : "different, exit code ") + std::to_string(*output.exit_code);
  }

  /// No key is pressed: a timer redraws the component, and closes it once it has been drawn three times.
  void count() {
    const std::int64_t timer = host_.every(20ms, [this] {
      if (drawn_ >= 3) ui_.close("counter");
      ++ticks_;
      ui_.redraw("counter");
    });
    ui_.with({.id = "counter"}).show({.render = [this](int) {
      ++drawn_;
      return Lines{{{"tick " + std::to_string(ticks_)}}};
    }});
    host_.clear_timer(timer);
    ui_.notify("closed by itself");
  }

  Host host_;
  Ui ui_;
  std::latch meeting_{3};
  int met_ = 0;
  int ticks_ = 0;
  int drawn_ = 0;
};

PISO_PLUGIN(SdkUser, "1.0.0", "Uses the SDK")
