#include "frontends/terminal/footer.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "config/folders.hpp"
#include "core/message_json.hpp"
#include "frontends/terminal/text/layout.hpp"
#include "frontends/terminal/text/quantities.hpp"
#include "session/session_stats.hpp"

namespace piso::terminal {
namespace {

/// What follows `label` in a small file of git's. Empty if it starts otherwise.
std::string after_label(const Path& file, std::string_view label) {
  const std::string text = read_file(file, 4096);
  return text.starts_with(label) ? std::string(trim(text.substr(label.size()))) : "";
}

std::string git_branch(const Path& cwd) try {
  for (const Path& folder : upwards_from(cwd)) {
    const Path dot_git = folder / ".git";
    if (!is_present(dot_git)) continue;
    const Path repository = is_folder(dot_git) ? dot_git : folder / after_label(dot_git, "gitdir:");
    const std::string branch = after_label(repository / "HEAD", "ref: refs/heads/");
    return branch.empty() ? "detached" : branch;
  }
  return {};
} catch (const Error&) {
  return {};
}

Line context_gauge(const ContextUsage& context) {
  if (context.context_window == 0) return {};
  const std::string window = '/' + short_count(context.context_window);
  if (!context.tokens) return Line('?' + window, kMuted);
  const double percent = 100.0 * static_cast<double>(*context.tokens) / static_cast<double>(context.context_window);
  return Line(fmt::format("{:.1f}%{}", percent, window), {percent > 90   ? Ink::Error
                                                          : percent > 70 ? Ink::Warning
                                                                         : Ink::Muted});
}

}  // namespace

SessionFacts SessionFacts::at_start(Runtime& runtime) {
  const Path& cwd = runtime.workspace().cwd;
  SessionFacts facts{.folder = short_path(cwd), .branch = git_branch(cwd), .model = "no model"};
  if (const std::optional<ModelInfo> model = runtime.models().current()) {
    facts.model =
        model->reasoning ? fmt::format("{} · {}", model->id, name_of(runtime.models().thinking())) : model->id;
    facts.context = {0, model->context_window};
  }
  return facts;
}

SessionFacts SessionFacts::of(Runtime& runtime) {
  SessionFacts facts = at_start(runtime);
  const auto session = runtime.session();
  facts.name = session->name();
  facts.usage = stats_of(*session).usage;
  facts.context = runtime.context_usage();
  return facts;
}

Lines footer_rows(const SessionFacts& facts, const Statuses& statuses, int width) {
  Line place(facts.folder, kMuted);
  if (!facts.branch.empty()) place.add(" (" + facts.branch + ')', kMuted);

  Line spend = context_gauge(facts.context);
  const Usage& usage = facts.usage;
  const std::string tokens =
      usage.total() > 0 ? fmt::format(" ↑{} ↓{}", short_count(usage.prompt()), short_count(usage.output)) : "";
  const std::string cost = usage.cost.total() > 0 ? fmt::format(" ${:.3f}", usage.cost.total()) : "";
  // The model's name matters more than the counts.
  const int room = width - std::min(display_width(facts.model), width / 2) - 2;
  for (const std::string& part : {cost, tokens}) {
    if (spend.width() + display_width(part) <= room) spend.add(part, kMuted);
  }

  Lines rows{spread(clip_start(place, width), Line(facts.name, kMuted), width),
             spread(spend, Line(facts.model, kMuted), width)};
  Line status_row;
  for (const auto& [key, status] : statuses) {
    status_row.add(status_row.empty() ? "" : " · ", kAccent).add(from_styled(status));
  }
  if (!status_row.empty()) rows.push_back(clip(status_row, width));
  return rows;
}

RawJson footer_subject(const SessionFacts& facts, const Statuses& statuses) {
  Json texts = Json::object();
  for (const auto& [key, status] : statuses) texts[key] = plain_text(status);
  return to_raw({{"folder", facts.folder},
                 {"branch", facts.branch},
                 {"sessionName", facts.name},
                 {"model", facts.model},
                 {"usage", to_json(facts.usage)},
                 {"contextTokens", facts.context.tokens ? Json(*facts.context.tokens) : Json()},
                 {"contextWindow", facts.context.context_window},
                 {"statuses", texts}});
}

}  // namespace piso::terminal
