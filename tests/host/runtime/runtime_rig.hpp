// A whole Runtime whose plugins, models and user are fakes, so that a test decides when each step goes on.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "host/config/scratch_home.hpp"
#include "runtime/runtime.hpp"

namespace piso::test {

inline Strings prompts_in(const Messages& messages) {
  Strings texts;
  for (const MessagePtr& message : messages) {
    if (message->as<AssistantMessage>() == nullptr) texts.push_back(text_of(*message));
  }
  return texts;
}

struct SeenRequest {
  std::string session_id;
  std::string provider;
  Strings prompts;
};

/// What all the fake models share: the requests that they got, and how many of them they may answer.
class FakeServer {
 public:
  void allow(int replies) {
    const Lock lock(mutex_);
    allowed_ += replies;
    changed_.notify_all();
  }
  void allow_all() { allow(1'000'000); }

  /// False if `stop` came before a reply was allowed.
  bool serve(SeenRequest request, const std::stop_token& stop) {
    Lock lock(mutex_);
    requests_.push_back(std::move(request));
    changed_.notify_all();
    if (!changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return allowed_ > 0; })) return false;
    --allowed_;
    return true;
  }

  /// Waits until there are at least `count`.
  std::vector<SeenRequest> requests(std::size_t count = 0) {
    Lock lock(mutex_);
    changed_.wait(lock, [&]() PISO_REQUIRES(mutex_) { return requests_.size() >= count; });
    return requests_;
  }

 private:
  Mutex mutex_;
  std::condition_variable_any changed_;
  int allowed_ PISO_GUARDED_BY(mutex_) = 0;
  std::vector<SeenRequest> requests_ PISO_GUARDED_BY(mutex_);
};

class FakeModel final : public Model {
 public:
  FakeModel(ModelInfo info, FakeServer& server) : info_(std::move(info)), server_(server) {}

  const ModelInfo& info() const override { return info_; }

  ModelReply complete(const ModelRequest& request, const StreamObserver&, const std::stop_token& stop) override {
    const bool answers = server_.serve({request.session_id, info_.provider, prompts_in(request.messages)}, stop);
    return {.message = {.content = {Text{"ok"}},
                        .provider = info_.provider,
                        .model = info_.id,
                        .stop_reason = answers ? StopReason::Stop : StopReason::Aborted}};
  }

 private:
  ModelInfo info_;
  FakeServer& server_;
};

class FakeExtensions final : public Extensions {
 public:
  void on(std::string_view event, std::function<void()> handler) {
    handlers_.with([&](auto& all) { all[event] = std::move(handler); });
  }

  bool wants(std::string_view) const override { return true; }

  void deliver(Event& event, const std::stop_token&) override {
    heard.with([&](Strings& names) { names.emplace_back(name_of(event)); });
    if (const auto handler = handlers_.with([&](auto& all) { return all[name_of(event)]; })) handler();
  }

  std::unique_ptr<Model> make_model(const ModelInfo& info) override {
    return std::make_unique<FakeModel>(info, server);
  }

  FakeServer server;
  Guarded<Strings> heard;

 private:
  Guarded<std::map<std::string_view, std::function<void()>>> handlers_;
};

class FakeUi final : public Ui {
 public:
  void notify(const std::string& message, Severity) override {
    notices.with([&](Strings& all) { all.push_back(message); });
  }

  void return_prompts(const std::vector<MarkedText>& prompts) override {
    for (const MarkedText& prompt : prompts) returned.with([&](Strings& all) { all.push_back(prompt.str()); });
  }

  Guarded<Strings> notices;
  Guarded<Strings> returned;
};

/// Has the providers `a`, which is the default and gets the key of the command line, and `b`.
struct RuntimeRig {
  RuntimeRig() {
    home.user_file("models.json", R"({"providers": {
        "a": {"baseUrl": "http://127.0.0.1", "api": "openai-completions", "apiKey": "of-a", "models": [{"id": "m"}]},
        "b": {"baseUrl": "http://127.0.0.1", "api": "openai-completions", "apiKey": "of-b", "models": [{"id": "m"}]}
    }})");
    home.user_file("settings.json", R"({"defaultProvider": "a", "defaultModel": "m"})");
    runtime = std::make_unique<Runtime>(home.workspace, InstallTree{home.dir / "tree"}, Log(), ui);
    runtime->set_extensions(&plugins);
    runtime->configure({.mode = Mode::Rpc, .api_key = "of-the-flag"});
    runtime->start();
  }

  Disposition submit(const std::string& text, std::optional<Delivery> delivery = Delivery::Steer) const {
    return runtime->submit({.text = MarkedText(text), .delivery = delivery}, {});
  }

  void run(const std::string& text) {
    server.allow_all();
    submit(text);
    runtime->wait_until_idle();
  }

  void select(const std::string& provider) const {
    runtime->models().select(runtime->models().registry().resolve(provider + "/m"));
  }

  std::string key_of(const std::string& provider) const {
    ModelRegistry& registry = runtime->models().registry();
    return registry.credentials(registry.resolve(provider + "/m").model).api_key;
  }

  ScratchHome home;
  FakeExtensions plugins;
  FakeServer& server = plugins.server;
  std::shared_ptr<FakeUi> ui = std::make_shared<FakeUi>();
  std::unique_ptr<Runtime> runtime;
};

}  // namespace piso::test
