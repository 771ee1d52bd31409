#include "session/html_export.hpp"

#include <unordered_map>

#include "base/clock.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/utility.hpp"
#include "session/entry_json.hpp"
#include "session/html/markup.hpp"
#include "session/session_stats.hpp"

namespace piso {
namespace {

using html::escape;
using html::render_markdown;

constexpr std::string_view kStyleSheet =
#include "embedded/export.css.inc"
    ;

// The policy is a second line of defence: the page runs no script and fetches nothing.
constexpr std::string_view kPageStart = R"(<!DOCTYPE html>
<html><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style></head>
<body><header><h1>{0}</h1><p class="facts">{2}</p></header>
)";

std::string element(std::string_view tag, std::string_view style, std::string_view markup) {
  return fmt::format("<{0} class=\"{1}\">{2}</{0}>\n", tag, style, markup);
}

std::string preformatted(std::string_view text) { return text.empty() ? "" : element("pre", "", escape(text)); }

std::string folded(std::string_view style, std::string_view title, std::string_view markup) {
  return element("details", style, fmt::format("<summary>{}</summary>{}", escape(title), markup));
}

std::string section(std::string_view style, std::string_view speaker, std::int64_t time_ms, std::string_view markup) {
  const std::string time = iso_time(time_ms).substr(0, 16);
  return element(
      "section", style,
      fmt::format("<header><b>{}</b> {} UTC</header>{}", escape(speaker), replace_all(time, "T", " "), markup));
}

std::string pictures_in(const Content& content) {
  std::string markup;
  for (const Block& block : content) {
    const auto* image = std::get_if<Image>(&block);
    if (image == nullptr) continue;
    const std::string& type = image->mime_type;
    const bool is_bitmap = type == "image/png" || type == "image/jpeg" || type == "image/gif" || type == "image/webp";
    markup += is_bitmap ? fmt::format(R"(<img alt="image" src="data:{};base64,{}">)", type, escape(image->base64))
                        : element("p", "note", escape("an attachment of type " + type));
  }
  return markup;
}

std::string as_typed(const Content& content) {
  return element("div", "plain", escape(text_of(content))) + pictures_in(content);
}

std::string output_of(const ToolResult& result) {
  return preformatted(string_field(from_raw(result.details), "diff")) + preformatted(text_of(result.content)) +
         pictures_in(result.content);
}

/// Lays out a branch, each tool's result under its call.
class BranchRenderer {
 public:
  explicit BranchRenderer(const std::vector<Entry>& branch) : branch_(branch) {}

  std::string render() {
    std::string markup;
    for (at_ = 0; at_ < branch_.size(); ++at_) {
      const Entry& entry = branch_[at_];
      if (entry.message) {
        markup += std::visit([this](const auto& role) { return this->show(role); }, entry.message->body);
      } else if (entry.type == "damaged") {
        markup += element("p", "note", "An entry is damaged here.");
      }
    }
    return markup;
  }

 private:
  std::int64_t time() const { return branch_[at_].message->timestamp; }

  std::string show(const UserMessage& user) const {
    return section("user", user.plugin.empty() ? "User" : user.plugin, time(), as_typed(user.content));
  }

  std::string show(const AssistantMessage& reply) {
    collect_results(reply);
    std::string markup;
    for (const Block& block : reply.content) {
      markup += std::visit(
          Overloaded{[](const Text& text) { return render_markdown(text.text); },
                     [](const Thinking& thinking) { return folded("", "Thinking", render_markdown(thinking.text)); },
                     [](const Image& image) { return pictures_in({image}); },
                     [this](const ToolCall& call) { return show(call); }},
          block);
    }
    if (reply.failed()) {
      markup += element("p", "error", escape(reply.error_message.empty() ? "Stopped" : reply.error_message));
    }
    return section("reply", reply.model.empty() ? "Assistant" : reply.model, time(), markup);
  }

  std::string show(const ToolCall& call) const {
    const Json arguments = from_raw(call.arguments);
    std::string title = call.name;
    std::string markup;
    for (const auto& [name, value] : arguments.items()) {
      const std::string text = value.is_string() ? value.get<std::string>() : dump_json(value, 2);
      if (markup.empty()) title += ' ' + one_line(text, 100);
      markup += preformatted(fmt::format("{}: {}", name, text));
    }
    const ToolResult* result = results_.at(call.id);
    markup += result != nullptr ? output_of(*result) : element("p", "note", "No result was recorded.");
    return folded(result != nullptr && !result->is_error ? "tool" : "tool failed", title, markup);
  }

  std::string show(const ToolResultMessage& answer) const {
    const auto shown = results_.find(answer.call_id);
    if (shown != results_.end() && shown->second == &answer.result) return {};
    return folded("tool", answer.tool_name, output_of(answer.result));
  }

  std::string show(const BashExecution& run) const {
    std::string markup = preformatted(fmt::format("$ {}\n{}", run.command, run.output));
    if (run.cancelled) markup += element("p", "error", "Stopped");
    if (run.exit_code.value_or(0) != 0) markup += element("p", "error", fmt::format("Exit code {}", *run.exit_code));
    return section("shell", "Shell", time(), markup);
  }

  std::string show(const CustomMessage& custom) const {
    return custom.display ? section("custom", custom.custom_type, time(), as_typed(custom.content)) : "";
  }

  static std::string show(const BranchSummary& branch) {
    return folded("", "Summary of another branch", render_markdown(branch.summary));
  }

  static std::string show(const CompactionSummary& compaction) {
    return folded("", fmt::format("Compacted from {} tokens", compaction.tokens_before),
                  render_markdown(compaction.summary));
  }

  /// Up to the next reply only, since some providers use the same ids again.
  void collect_results(const AssistantMessage& reply) {
    results_.clear();
    for (const ToolCall* call : tool_calls_of(reply)) results_[call->id] = nullptr;
    for (std::size_t next = at_ + 1; next < branch_.size(); ++next) {
      const MessagePtr& message = branch_[next].message;
      if (message && message->as<AssistantMessage>()) break;
      const auto* answer = message ? message->as<ToolResultMessage>() : nullptr;
      if (answer != nullptr && results_.contains(answer->call_id)) results_[answer->call_id] = &answer->result;
    }
  }

  const std::vector<Entry>& branch_;
  std::size_t at_ = 0;
  std::unordered_map<std::string, const ToolResult*> results_;
};

std::string facts_about(const Session& session) {
  const SessionStats stats = stats_of(session);
  return fmt::format("{} · {} · {} messages · {} tokens · ${:.2f}", session.header().cwd.native(), session.header().id,
                     stats.total_messages, stats.usage.total(), stats.usage.cost.total());
}

}  // namespace

Path export_html(const Session& session, const Path& file, const Path& cwd) {
  const Path stored = session.file().empty() ? file_name_for(session.header()) : session.file();
  const Path target = cwd / (file.empty() ? Path("piso-session-" + stored.stem().native() + ".html") : file);
  if (std::error_code absent; fs::equivalent(target, session.file(), absent)) {
    throw Error("cannot export to {}: that is the session itself", target.native());
  }
  const std::string name = session.name();
  std::string page =
      fmt::format(kPageStart, escape(name.empty() ? "piso session" : name), kStyleSheet, escape(facts_about(session)));
  page += BranchRenderer(session.branch(session.leaf_id())).render();
  page += "</body></html>\n";
  write_file_atomically(target, page);
  return target;
}

}  // namespace piso
