#include "command.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>
#include <piso/text.hpp>

#include "prompts.hpp"
#include "wording.hpp"

namespace rewinding {
namespace {

using namespace piso::sdk;
using Move = Store::Move;

constexpr std::string_view kUsage = "usage: /rewind [N [files|conversation] | undo | redo | finish]";
constexpr std::size_t kMaxListedPrompts = 30;

enum class Part { Both, Files, Conversation };

class RewindCommand {
 public:
  RewindCommand(Host host, const StoreOptions& options, std::stop_token stop)
      : host_(host), options_(options), stop_(std::move(stop)) {}

  void run(const std::string& arguments) const {
    const std::string_view text = trim(arguments);
    if (text.empty()) return choose();
    if (text == "undo") return retrace(Move::Undo);
    if (text == "redo") return retrace(Move::Redo);
    if (text == "finish") return retrace(Move::Finish);

    std::size_t count = 0;
    const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
    const std::string_view part = trim(text.substr(static_cast<std::size_t>(end - text.data())));
    if (count == 0 || (!part.empty() && part != "files" && part != "conversation")) throw Error(std::string(kUsage));
    const std::vector<Prompt> prompts = prompts_of(host_.session());
    if (count > prompts.size()) {
      throw Error(fmt::format("this conversation has {} prompt{}", prompts.size(), prompts.size() == 1 ? "" : "s"));
    }
    rewind_to(prompts[count - 1], part.empty() ? Part::Both : part == "files" ? Part::Files : Part::Conversation);
  }

 private:
  std::vector<std::string> describe_prompts(const std::vector<Prompt>& prompts) const {
    Store store(options_, stop_);
    const ObjectId present = store.record().id;
    std::vector<std::string> rows;
    for (const Prompt& prompt : prompts) {
      if (rows.size() == kMaxListedPrompts) break;
      const bool has_record = prompt.files && store.history().records.contains(*prompt.files);
      const std::string changes = has_record ? describe_files(store.compare(present, *prompt.files)) : "no record";
      rows.push_back(fmt::format("{}  {} · {}", rows.size() + 1, one_line(prompt.text, 32), changes));
    }
    return rows;
  }

  void choose() const {
    const std::vector<Prompt> prompts = prompts_of(host_.session());
    if (prompts.empty()) return host_.ui().notify("This conversation has no prompt to take back.");
    const std::vector<std::string> rows = describe_prompts(prompts);
    if (!host_.ui().is_interactive()) {
      return host_.ui().notify(
          fmt::format("The prompts, the latest first, and what changed since each:\n{}\n{}", join(rows, "\n"), kUsage));
    }
    const auto row = std::ranges::find(rows, host_.ui().select("Rewind to just before", rows));
    if (row == rows.end()) return;
    const std::vector<std::string> parts{"The files and the conversation", "Only the files", "Only the conversation"};
    const auto part = std::ranges::find(parts, host_.ui().select("Take back", parts));
    if (part != parts.end()) rewind_to(prompts[row - rows.begin()], static_cast<Part>(part - parts.begin()));
  }

  void rewind_to(const Prompt& prompt, Part part) const {
    if (part != Part::Conversation && !prompt.files) {
      throw Error("the files were not recorded before that prompt; add \"conversation\" to take back only that");
    }
    stop_the_run();
    Store store(options_, stop_);
    go(store, Move::Rewind,
       {part == Part::Conversation ? std::nullopt : prompt.files, host_.session().info().id,
        part == Part::Files ? "" : prompt.entry_id});
    if (part != Part::Files && host_.info().mode == "interactive" && host_.ui().editor_text().empty()) {
      host_.ui().set_editor_text(prompt.text);
    }
  }

  void retrace(Move move) const {
    stop_the_run();
    Store store(options_, stop_);
    const History& history = store.history();
    if (move == Move::Finish) {
      if (!history.unfinished) throw Error("no rewind is unfinished");
      return go(store, move, *history.unfinished);
    }
    const std::vector<Point>& points = move == Move::Undo ? history.before_rewinds : history.before_undos;
    if (points.empty())
      throw Error(move == Move::Undo ? "there is no rewind to undo" : "there is no undo to take back");
    go(store, move, points.back());
  }

  void stop_the_run() const {
    if (host_.session().is_idle()) return;
    host_.session().abort();
    if (!host_.session().wait_until_idle()) throw Error("the run did not stop, so nothing was taken back");
  }

  /// `target` is a copy, because the store's history changes meanwhile.
  void go(Store& store, Move move, Point target) const {  // NOLINT(performance-unnecessary-value-param)
    const SessionInfo session = host_.session().info();
    const bool is_elsewhere = !target.entry_id.empty() && target.session_id != session.id;
    if (is_elsewhere) target.entry_id.clear();
    const Restoration restoration = store.begin(move, target, {.session_id = session.id, .entry_id = session.leaf_id});
    const bool has_moved = !target.entry_id.empty() && host_.session().navigate(target.entry_id);
    // A session that is opened again goes on from its last entry.
    if (has_moved) host_.session().append_entry("rewind-move", Json::object());
    store.finish();

    std::vector<std::string> sentences;
    if (target.files)
      sentences.push_back(fmt::format("Took back the changes to {}.", describe_files(restored_part(restoration))));
    if (has_moved)
      sentences.emplace_back(move == Move::Undo ? "The conversation is as it was." : "Took back the conversation.");
    if (is_elsewhere) sentences.emplace_back("The conversation stays, because that rewind was in another session.");
    if (!has_moved && !target.entry_id.empty()) sentences.emplace_back("A plugin kept the conversation as it is.");
    sentences.emplace_back(move == Move::Undo ? "/rewind redo reverses this." : "/rewind undo reverses this.");
    host_.ui().notify(join(sentences, " "));
    if (!restoration.failures.empty()) host_.ui().warn("Left as it is: " + describe_omissions(restoration.failures));
    if (!has_moved && !restoration.differences.empty()) {
      host_.session().send_message(
          {"rewind", "The user has put the project's files back to another state, which changed " +
                         describe_files(restored_part(restoration)) + ". Read files again before you edit them."});
    }
  }

  static std::vector<Difference> restored_part(const Restoration& restoration) {
    std::vector<Difference> restored = restoration.differences;
    std::erase_if(restored, [&](const Difference& difference) {
      return std::ranges::count(restoration.failures, difference.path, &Omission::path) > 0;
    });
    return restored;
  }

  Host host_;
  const StoreOptions& options_;
  std::stop_token stop_;
};

}  // namespace

void run_rewind_command(Host host, const StoreOptions& options, const CommandRun& run) {
  RewindCommand(host, options, run.stop).run(run.arguments);
}

}  // namespace rewinding
