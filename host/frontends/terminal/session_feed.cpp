#include "frontends/terminal/session_feed.hpp"

#include "frontends/terminal/scene.hpp"

namespace piso::terminal {
namespace {

template <typename... Kinds>
bool is_any(const Event& event) {
  return (std::holds_alternative<Kinds>(event) || ...);
}

Mailbox::Letter letter_for(const Event& event) {
  const auto tell = [](Scene& scene, const Event& news) {
    scene.narrator.hear(news);
    scene.activity.hear(news, SteadyClock::now());
    if (const auto* queue = std::get_if<event::QueueUpdate>(&news)) scene.queued = {queue->steering, queue->follow_up};
  };
  const auto* update = std::get_if<event::MessageUpdate>(&event);
  if (update == nullptr) return [tell, event](Scene& scene) { tell(scene, event); };

  // A delta only borrows what it points to.
  const StreamDelta& delta = update->delta;
  return [tell, delta, text = std::string(delta.phase == StreamDelta::Phase::Delta ? delta.text : ""),
          call = ToolCall{.name = delta.call != nullptr ? delta.call->name : ""}](Scene& scene) {
    tell(scene, event::MessageUpdate{
                    {delta.kind, delta.phase, delta.content_index, text, call.name.empty() ? nullptr : &call}});
  };
}

std::string heading_for(const std::string& reason) {
  if (reason == "tree") return "Back at an earlier point";
  return reason == "new" ? "New session" : reason == "fork" ? "Forked session" : "Resumed session";
}

}  // namespace

SessionFeed::SessionFeed(Runtime& runtime, TerminalUi& ui)
    : runtime_(runtime), ui_(ui), observation_(runtime.bus(), [this](const Event& event) { observe(event); }) {}

SessionFeed::~SessionFeed() { closing_.request_stop(); }

void SessionFeed::observe(const Event& event) {
  ui_.post(letter_for(event));
  if (const auto* change = std::get_if<event::SessionChanged>(&event)) show_session(heading_for(change->reason));
  if (const auto* settled = std::get_if<event::AgentSettled>(&event); settled != nullptr && settled->aborted) {
    const RunOutcome outcome = runtime_.last_outcome();
    const bool was_stopped_for_cause = outcome.status == RunOutcome::Status::Failed;
    ui_.notify(was_stopped_for_cause ? outcome.error : "Stopped.",
               was_stopped_for_cause ? Severity::Error : Severity::Info);
  }
  if (is_any<event::MessageEnd, event::AgentSettled, event::CompactionEnd, event::ModelChanged,
             event::ThinkingLevelChanged, event::SessionInfoChanged>(event)) {
    refresh_facts();
  }
}

void SessionFeed::show_session(const std::string& heading) {
  ui_.post([heading, messages = runtime_.session()->messages()](Scene& scene) {
    if (!heading.empty()) {
      scene.transcript.add(drawn_item([heading](Look look) { return Lines{rule(look.width, Line(heading, kMuted))}; }));
    }
    scene.narrator.replay(messages);
    for (const MessagePtr& message : messages) {
      const auto* prompt = message->as<UserMessage>();
      if (prompt != nullptr && prompt->plugin.empty()) scene.composer.remember(marked_text_of(*prompt));
    }
  });
  refresh_facts();
}

void SessionFeed::fetch(const std::function<void()>& job) {
  lookups_.post([this, job] {
    try {
      if (!closing_.stop_requested()) job();
    } catch (const std::exception& error) {
      runtime_.log().warn(error.what());
    }
  });
}

void SessionFeed::refresh_facts() {
  if (are_facts_due_.exchange(true)) return;
  fetch([this] {
    are_facts_due_ = false;
    ui_.post([facts = SessionFacts::of(runtime_)](Scene& scene) { scene.facts = facts; });
  });
}

void SessionFeed::request_files() {
  fetch([this] {
    ui_.post([files = list_project_files(runtime_.workspace().cwd, closing_.get_token())](Scene& scene) mutable {
      scene.composer.set_files(std::move(files));
    });
  });
}

RenditionPtr SessionFeed::render(Renderable item) {
  if (!runtime_.extensions().has_renderer(item.kind, item.name)) return nullptr;
  auto rendition = std::make_shared<Rendition>();
  renderers_.post([this, rendition, item = std::move(item)]() mutable {
    Rendition result{.is_awaited = false};
    for (auto* lines : {&result.folded, &result.expanded}) {
      item.expanded = lines == &result.expanded;
      if (!closing_.stop_requested()) *lines = runtime_.extensions().render(item, closing_.get_token());
      if (!*lines) break;
    }
    ui_.post([rendition, result](Scene&) { *rendition = result; });
  });
  return rendition;
}

}  // namespace piso::terminal
