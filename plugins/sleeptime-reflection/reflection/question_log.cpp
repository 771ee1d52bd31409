#include "reflection/question_log.hpp"

#include <algorithm>

#include "support/time.hpp"

namespace sleeptime {

QuestionLog::QuestionLog(const Agent& agent, Path folder)
    : name_(agent.id() + "~reflection"), folder_(std::move(folder)) {
  lines_.push_back(Json{{"type", "session"},
                        {"version", 3},
                        {"id", folder_.filename().string()},
                        {"timestamp", iso_time(now_ms())},
                        {"cwd", agent.memory().string()}}
                       .dump());
}

void QuestionLog::add(const AnsweredRequest& answered) {
  if (std::ranges::count(system_prompts_, answered.system_prompt) == 0) {
    system_prompts_.push_back(answered.system_prompt);
    write_record(folder_ / "system-prompt.json", {{"agent", name_}, {"content", join(system_prompts_, "\n\n---\n\n")}},
                 Durability::Crash);
  }
  add_message(piso::sdk::user_message(answered.request).with("timestamp", now_ms()));
  add_message(answered.reply);
  write_file(folder_ / "messages.jsonl", join(lines_, "\n") + '\n', Durability::Crash);
}

void QuestionLog::add_message(const Json& message) {
  const std::size_t number = lines_.size();
  lines_.push_back(Json{
      {"type", "message"},
      {"id", fmt::format("{:08x}", number)},
      {"parentId", number == 1 ? Json() : Json(fmt::format("{:08x}", number - 1))},
      {"timestamp", iso_time(now_ms())},
      {"message",
       message}}.dump());
}

}  // namespace sleeptime
