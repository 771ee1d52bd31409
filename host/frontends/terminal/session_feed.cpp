#include "frontends/terminal/session_feed.hpp"

#include "frontends/terminal/scene.hpp"
#include "frontends/terminal/text/quantities.hpp"

namespace piso::terminal {
namespace {

template <typename... Kinds>
bool is_any(const Event& event) {
  return (std::holds_alternative<Kinds>(event) || ...);
}

Mailbox::Change change_for(const Event& event) {
  const auto tell = [](Scene& scene, const Event& news) {
    scene.transcript_builder.on_event(news);
    scene.activity.on_event(news, SteadyClock::now());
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

/// Only the end of a long conversation is printed. It does not start between a tool call and its result.
std::size_t first_replayed(const std::vector<ContextItem>& context) {
  constexpr std::size_t kReplayedMessages = 200;
  std::size_t first = context.size() - std::min(context.size(), kReplayedMessages);
  while (first > 0 && context[first].message->as<ToolResultMessage>() != nullptr) --first;
  return first;
}

ItemPtr left_out_item(std::size_t count) {
  const ItemPtr notice =
      notice_item(plural(count, "earlier message") + " not shown; Ctrl+O has them all", Severity::Info);
  return drawn_item([notice](Look look) { return look.expanded ? Lines() : notice->rows(look); });
}

std::string heading_for(SessionReason reason) {
  if (reason == SessionReason::Tree) return "Back at an earlier point";
  if (reason == SessionReason::New) return "New session";
  return reason == SessionReason::Fork ? "Forked session" : "Resumed session";
}

}  // namespace

SessionFeed::SessionFeed(Runtime& runtime, TerminalUi& ui)
    : runtime_(runtime), ui_(ui), observation_(runtime.bus(), [this](const Event& event) { observe(event); }) {}

SessionFeed::~SessionFeed() { closing_.request_stop(); }

void SessionFeed::observe(const Event& event) {
  ui_.post(change_for(event));
  if (const auto* change = std::get_if<event::SessionChanged>(&event)) show_session(heading_for(change->reason));
  if (is_any<event::Reloaded>(event)) apply_settings();
  if (const auto* settled = std::get_if<event::AgentSettled>(&event); settled != nullptr && settled->aborted) {
    const RunOutcome outcome = runtime_.last_outcome();
    const bool was_stopped_for_cause = outcome.status == RunOutcome::Status::Failed;
    ui_.notify(was_stopped_for_cause ? outcome.error : "Stopped.",
               was_stopped_for_cause ? Severity::Error : Severity::Info);
  }
  if (is_any<event::MessageEnd, event::AgentSettled, event::CompactionEnd, event::ModelChanged,
             event::ThinkingLevelChanged, event::SessionInfoChanged, event::Reloaded>(event)) {
    refresh_facts();
  }
}

void SessionFeed::show_session(const std::string& heading) {
  const std::vector<ContextItem> context = runtime_.session()->context();
  const std::size_t first = first_replayed(context);
  // The summary of a compaction stands before messages that are older than it.
  const auto oldest =
      std::find_if(context.begin() + static_cast<std::ptrdiff_t>(first), context.end(),
                   [](const ContextItem& item) { return item.message->as<CompactionSummary>() == nullptr; });
  const std::string oldest_id = oldest != context.end() ? oldest->entry_id
                                : context.empty()       ? ""
                                                        : context.back().entry_id;
  Messages messages;
  for (const ContextItem& item : context) messages.push_back(item.message);

  ui_.post([this, heading, first, oldest_id, messages = std::move(messages)](Scene& scene) {
    const int showing = ++showings_;
    if (!heading.empty()) {
      scene.pager.reset();
      scene.transcript.forget_history();
      scene.transcript.add(drawn_item([heading](Look look) { return Lines{rule(look.width, Line(heading, kMuted))}; }));
    }
    scene.request_earlier = [this, oldest_id, showing] { fetch_earlier(oldest_id, showing); };
    if (first > 0) scene.transcript.add(left_out_item(first));
    scene.transcript_builder.replay({messages.begin() + static_cast<std::ptrdiff_t>(first), messages.end()});
    for (const MessagePtr& message : messages) {
      const auto* prompt = message->as<UserMessage>();
      if (prompt != nullptr && prompt->plugin.empty()) scene.composer.remember(marked_text_of(*prompt));
    }
  });
  refresh_facts();
}

void SessionFeed::fetch_earlier(const std::string& entry_id, int showing) {
  if (entry_id.empty()) return;
  fetch([this, entry_id, showing] {
    Messages messages;
    for (const Entry& entry : runtime_.session()->branch(entry_id)) {
      if (entry.message && entry.id != entry_id) messages.push_back(entry.message);
    }
    Transcript earlier;
    TranscriptBuilder(earlier, [](const Renderable&) { return nullptr; }).replay(messages);
    ui_.post([this, showing, items = earlier.history()](Scene& scene) {
      if (showing != showings_) return;
      scene.transcript.add_earlier(items);
      if (scene.pager) scene.pager->note_earlier(items.size());
    });
  });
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

void SessionFeed::apply_settings() {
  const auto settings = runtime_.settings();
  const std::string flag = runtime_.options().theme;
  const bool hides = settings->hide_thinking_block;
  ui_.post([theme = flag.empty() ? settings->theme : flag, hides,
            has_changed = std::exchange(hides_thinking_, hides) != hides,
            keymap = Keymap::load(runtime_.workspace().agent_dir, runtime_.warn())](Scene& scene) {
    scene.tty.set_theme(theme);
    scene.keymap = keymap;
    if (has_changed) scene.transcript_builder.show_thinking(!hides);
  });
}

void SessionFeed::request_suggestions(std::string_view before_caret) {
  if (!runtime_.extensions().has_completer(before_caret)) return;
  plugin_calls_.post([this, text = std::string(before_caret)] {
    if (closing_.stop_requested()) return;
    ui_.post([text, suggestions = runtime_.extensions().complete(text, closing_.get_token())](Scene& scene) {
      scene.composer.offer(text, suggestions);
    });
  });
}

void SessionFeed::update_footer(Scene& scene) {
  if (!runtime_.extensions().has_renderer(Renderable::Kind::Footer, "")) {
    scene.plugin_footer = {};
    return;
  }
  const std::pair wanted(footer_subject(scene.facts, scene.statuses), scene.tty.size().columns);
  if (std::exchange(scene.plugin_footer.asked_for, wanted) == wanted) return;
  plugin_calls_.post([this, item = Renderable{Renderable::Kind::Footer, "", wanted.first, wanted.second}] {
    if (closing_.stop_requested()) return;
    ui_.post([lines = runtime_.extensions().render(item, closing_.get_token())](Scene& shown) {
      shown.plugin_footer.lines = lines;
    });
  });
}

bool SessionFeed::filter_key(const KeyPress& key) {
  // A key must not overtake those that are still with a filter which has just gone.
  if (keys_in_filter_ == 0 && !runtime_.extensions().has_key_filter()) return false;
  ++keys_in_filter_;
  plugin_calls_.post([this, key] {
    if (closing_.stop_requested()) return;
    ui_.post([this, keys = runtime_.extensions().filter_key(key, closing_.get_token())](Scene& scene) {
      --keys_in_filter_;
      scene.filtered_keys.insert(scene.filtered_keys.end(), keys.begin(), keys.end());
    });
  });
  return true;
}

RenditionPtr SessionFeed::render(Renderable item) {
  if (!runtime_.extensions().has_renderer(item.kind, item.name)) return nullptr;
  auto rendition = std::make_shared<Rendition>();
  plugin_calls_.post([this, rendition, item = std::move(item)]() mutable {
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
