// Any sequence of prompts and transitions, while the fake model holds back its replies until a step allows one. Each
// prompt is its own number, so the sessions and the requests show afterwards where it went.
#include <algorithm>
#include <set>

#include "host/runtime/runtime_rig.hpp"
#include "support/property.hpp"

namespace piso::test {
namespace {

enum class Step { Prompt, FollowUp, Reply, Abort, Note, Reload, New, Switch, Fork, OtherProvider };

class Scenario : RuntimeRig {
 public:
  Scenario() { enter_session("a", ""); }

  void take(Step step) {
    switch (step) {
      case Step::Prompt: return send_prompt(Delivery::Steer);
      case Step::FollowUp: return send_prompt(Delivery::FollowUp);
      case Step::Reply: return server.allow(1);
      case Step::Abort: return runtime->abort();
      case Step::Note:
        return runtime->send(CustomMessage{"note", {Text{"note for " + current_}}}, {.next_prompt = true});
      case Step::Reload: return runtime->request_reload();
      case Step::New: runtime->new_session(); return enter_session(sessions_[current_].provider, "");
      case Step::Switch: return switch_to_another();
      case Step::Fork:
        if (runtime->session()->messages().empty()) return;
        runtime->clone();
        return enter_session(sessions_[current_].provider, current_);
      case Step::OtherProvider: return change_provider();
    }
  }

  void finish_and_check() {
    server.allow_all();
    send_prompt(Delivery::Steer);
    runtime->wait_until_idle();
    check_requests();
    RC_ASSERT(key_of("b") == "of-b");
    runtime.reset();

    std::multiset<int> found;
    for (const std::string& text : ui->returned.get()) found.insert(std::stoi(text));
    for (const auto& [id, session] : sessions_) {
      const std::vector<int> numbers = own_prompts_in(id, session.file);
      check_order(numbers);
      found.insert(numbers.begin(), numbers.end());
    }
    RC_ASSERT(found.size() == prompts_.size());
    RC_ASSERT(std::ranges::adjacent_find(found) == found.end());
    RC_ASSERT(ui->notices.get() == Strings());
  }

 private:
  struct KnownSession {
    Path file;
    std::string provider;
    std::string parent;  ///< The session that it was forked from.
  };

  struct SentPrompt {
    std::string session;
    bool can_be_overtaken;  ///< By design, a steer goes ahead of a follow-up that is still waiting.
  };

  void enter_session(const std::string& provider, const std::string& parent) {
    const KnownSession known{runtime->session()->file(), provider, parent};
    current_ = runtime->session()->header().id;
    sessions_[current_] = known;
  }

  void send_prompt(Delivery delivery) {
    const bool is_queued = submit(std::to_string(prompts_.size()), delivery) == Disposition::Queued;
    prompts_.push_back({current_, is_queued && delivery == Delivery::FollowUp});
  }

  void switch_to_another() {
    for (const auto& [id, session] : sessions_) {
      if (id == current_ || !fs::exists(session.file)) continue;
      runtime->switch_session(session.file);
      current_ = id;
      return;
    }
  }

  void change_provider() {
    runtime->abort_and_wait();
    check_requests();
    std::string& provider = sessions_[current_].provider;
    provider = provider == "a" ? "b" : "a";
    select(provider);
  }

  bool descends_from(std::string session, const std::string& ancestor) const {
    while (!session.empty() && session != ancestor) session = sessions_.at(session).parent;
    return !session.empty();
  }

  void check_requests() {
    constexpr std::string_view kNote = "note for ";
    const std::vector<SeenRequest> requests = server.requests();
    for (; checked_requests_ < requests.size(); ++checked_requests_) {
      const SeenRequest& request = requests[checked_requests_];
      RC_ASSERT(request.provider == sessions_.at(request.session_id).provider);
      for (const std::string& text : request.prompts) {
        const std::string sent_in =
            text.starts_with(kNote) ? text.substr(kNote.size()) : prompts_.at(std::stoul(text)).session;
        RC_ASSERT(descends_from(request.session_id, sent_in));
      }
    }
  }

  std::vector<int> own_prompts_in(const std::string& id, const Path& file) const {
    std::vector<int> numbers;
    if (!fs::exists(file)) return numbers;
    for (const MessagePtr& message : Session::view(file, home.warn)->messages()) {
      if (message->as<UserMessage>() == nullptr) continue;
      const int number = std::stoi(text_of(*message));
      RC_ASSERT(descends_from(id, prompts_.at(number).session));
      if (prompts_.at(number).session == id) numbers.push_back(number);
    }
    return numbers;
  }

  void check_order(const std::vector<int>& numbers) const {
    for (auto first = numbers.begin(); first != numbers.end(); ++first) {
      for (auto second = first + 1; second != numbers.end(); ++second) {
        const bool may_overtake = prompts_.at(*second).can_be_overtaken && !prompts_.at(*first).can_be_overtaken;
        RC_ASSERT(*first < *second || may_overtake);
      }
    }
  }

  std::map<std::string, KnownSession> sessions_;
  std::string current_;
  std::vector<SentPrompt> prompts_;
  std::size_t checked_requests_ = 0;
};

TEST_CASE("no prompt is lost or reordered, and nothing crosses into another session or to another provider") {
  check_property([] {
    const auto any_step = rc::gen::inRange(0, static_cast<int>(Step::OtherProvider) + 1);
    // Half of the steps are prompts and replies, so that the transitions find something under way.
    const auto step = rc::gen::oneOf(rc::gen::inRange(0, static_cast<int>(Step::Abort)), any_step);
    const auto steps = *rc::gen::container<std::vector<int>>(rc::gen::resize(rc::kNominalSize, step));
    Scenario scenario;
    for (const int next : steps) scenario.take(static_cast<Step>(next));
    scenario.finish_and_check();
  });
}

}  // namespace
}  // namespace piso::test
