#include "reflection/mock.hpp"

#include <algorithm>

#include "admission/questions.hpp"
#include "language/grounding.hpp"
#include "language/intent.hpp"
#include "language/sentences.hpp"
#include "language/terms.hpp"
#include "reflection/editor.hpp"

namespace sleeptime {
namespace {

using piso::sdk::text_of;
using piso::sdk::tool_call_block;
using Cues = std::initializer_list<std::string_view>;

bool has_cue(std::string_view text, Cues cues) {
  const std::string lower = to_lower(text);
  return std::ranges::any_of(cues, [&](std::string_view cue) { return contains(lower, cue); });
}

std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const std::size_t start = text.find(open);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + open.size());
  return text.substr(0, text.find(close));
}

bool states_preference(std::string_view sentence) {
  return !has_cue(sentence, {"?", "？", "[redacted]"}) &&
         has_cue(sentence,
                 {"喜欢",        "偏好",          "习惯",   "以后",          "一律",       "总是",      "永远",
                  "从不",        "记住",          "决定",   "我叫",          "prefer",     "always",    "never",
                  "from now on", "going forward", "i like", "remember that", "we decided", "my name is"});
}

bool fits_instruction(std::string_view sentence, std::string_view instruction) {
  if (has_cue(instruction, {"工具", "tool"})) {
    return has_cue(sentence, {"npm", "yarn", "bun", "tabs", "vim", "emacs", "cmake", "cargo", "git"});
  }
  return instruction.empty() || count_shared(stems_of(sentence), stems_of(instruction)) > 0;
}

std::vector<Json> facts_to_remember(const std::string& first_message, const std::string& memory) {
  const std::string_view after_payload = std::string_view(first_message).substr(first_message.find(kPayloadClose));
  const std::string_view instruction = between(after_payload, kInstructionLabel, "\n");
  std::vector<Json> calls;
  std::string known = memory;
  for (const std::string& line : lines_of(between(first_message, kPayloadOpen, kPayloadClose))) {
    const Json message = Json::parse(line);
    if (message["role"] != "user") continue;
    for (const std::string& sentence : sentences_of(message["content"].string())) {
      std::string fact = one_line(sentence, 300);
      if (!states_preference(fact) || !fits_instruction(fact, instruction)) continue;
      const std::string date = message["date"].string();
      fact =
          replace_all(replace_all(replace_all(fact, "今天", date + ' '), "today", "on " + date), "Today", "On " + date);
      if (contains(known, "- " + fact + '\n')) continue;
      known += "- " + fact + '\n';
      calls.push_back(tool_call_block("remember", {{"file", "human.md"}, {"text", fact}, {"source", message["id"]}}));
    }
  }
  return calls;
}

Json reflect_by_rules(const piso::sdk::ModelRequest& request, const std::vector<Json>& messages) {
  const std::vector<Json> calls = facts_to_remember(text_of(messages.front()["content"]), request.system_prompt());
  const auto done = static_cast<std::size_t>(
      std::ranges::count_if(messages, [](const Json& message) { return message["role"] == "toolResult"; }));
  if (done >= calls.size()) {
    const std::string summary = fmt::format("remember {} user preference(s)", calls.size());
    return Json::array({tool_call_block("finish", {{"summary", summary}, {"changed", !calls.empty()}})});
  }
  // One a turn keeps their order, as long as the step cap allows.
  const std::size_t end = std::min(done + calls.size() / 20 + 1, calls.size());
  return std::vector(calls.begin() + static_cast<std::ptrdiff_t>(done),
                     calls.begin() + static_cast<std::ptrdiff_t>(end));
}

/// An item may begin with the context of its sentence.
std::string_view without_context(std::string_view item) {
  return item.starts_with("(after: ") ? item.substr(item.find("\") ") + 3) : item;
}

/// Two lines are on the same subject if they share half of their terms, or each name one of a few alternatives.
std::string compare_by_rules(std::string_view old_line, std::string_view new_line) {
  if (rests_on(new_line, old_line)) return "duplicate";
  const auto both_name = [&](Phrases alternatives) {
    return has_phrase(old_line, alternatives) && has_phrase(new_line, alternatives);
  };
  const bool has_same_subject = both_name({"tab", "tabs", "spaces", "空格"}) ||
                                both_name({"npm", "pnpm", "yarn", "bun"}) || contradicts(old_line, new_line) ||
                                overlap(stems_of(old_line), stems_of(new_line)) > 0.5 ||
                                (takes_back(new_line) && count_shared(stems_of(old_line), stems_of(new_line)) > 0);
  return has_same_subject ? "replaces" : "independent";
}

Json answer_item(QuestionKind kind, const std::string& system_prompt, const std::string& request,
                 const std::string& item) {
  switch (kind) {
    case QuestionKind::Sort: {
      const std::string_view sentence = without_context(item);
      return states_preference(sentence) && fits_instruction(sentence, between(system_prompt, kInstructionLabel, "\n"))
                 ? "convention"
                 : "remark";
    }
    case QuestionKind::Confirm:
      return {{"applies_to", "all work"}, {"lasts", states_preference(without_context(item)) ? "yes" : "no"}};
    case QuestionKind::Restate: return {{"lines", Strings{std::string(without_context(item))}}, {"about", "user"}};
    case QuestionKind::Relate:
      for (const std::string& line : lines_of(system_prompt + '\n' + request)) {
        if (line.starts_with("- ") && line.substr(2) != item && compare_by_rules(line, item) != "independent")
          return line;
      }
      return "";
    case QuestionKind::Compare:
      return {{"old", ""},
              {"new", ""},
              {"relation", compare_by_rules(between(item, "old: ", "\n"), between(item, "\nnew: ", "\n"))}};
    case QuestionKind::Discover: break;
  }
  return "lasting";
}

std::string answer_question(QuestionKind kind, const std::string& system_prompt, const std::string& request) {
  std::vector<Json::Member> answers;
  for (const std::string& item : items_of(request)) {
    answers.emplace_back(std::to_string(answers.size() + 1), answer_item(kind, system_prompt, request, item));
  }
  return Json::object(answers).dump();
}

std::string tell_what_is_known(const piso::sdk::ModelRequest& request, const std::vector<Json>& messages) {
  Strings facts = new_lines("", between(request.system_prompt(), "<human>\n", "</human>"));
  for (const Json& message : messages) {
    if (message["customType"] != "memory_update") continue;
    const std::string update = replace_all(text_of(message["content"]), "\n</memory_update>", "\n\n");
    for (const std::string& line : lines_of(between(update, "No longer in human.md:\n", "\n\n"))) {
      std::erase(facts, line);
    }
    for (const std::string& line : lines_of(between(update, "New in human.md:\n", "\n\n"))) facts.push_back(line);
  }
  return "I am a mock, not a real model. " +
         (facts.empty() ? "My memory has nothing about you yet." : "My memory says:\n" + join(facts, "\n"));
}

}  // namespace

Json answer_as_mock(const piso::sdk::ModelRequest& request) {
  const std::vector<Json> messages = request.messages();
  if (messages.empty()) return {};
  if (const std::optional<QuestionKind> kind = question_with(request.system_prompt())) {
    return {{"content", answer_question(*kind, request.system_prompt(), text_of(messages.back()["content"]))}};
  }
  const std::string first = text_of(messages.front()["content"]);
  if (request.has_tool("finish") && first.starts_with(kPayloadOpen) && contains(first, kPayloadClose)) {
    return {{"content", reflect_by_rules(request, messages)}};
  }

  const auto last =
      std::find_if(messages.rbegin(), messages.rend(), [](const Json& message) { return message["role"] != "custom"; });
  const bool asks =
      last != messages.rend() && (*last)["role"] == "user" && contains(request.system_prompt(), "<human>") &&
      has_cue(text_of((*last)["content"]), {"知道我", "了解我", "记得我", "know about me", "remember about me"});
  return asks ? Json{{"content", tell_what_is_known(request, messages)}} : Json();
}

}  // namespace sleeptime
