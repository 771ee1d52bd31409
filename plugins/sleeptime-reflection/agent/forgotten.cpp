#include "agent/forgotten.hpp"

#include <algorithm>

#include "support/text.hpp"
#include "support/time.hpp"

namespace sleeptime {

ForgottenTexts::ForgottenTexts(const Agent& agent) {
  for (const auto& [text, time] : read_record(agent / "forgotten.json").members()) forgotten_ms_[text] = time.integer();
}

void ForgottenTexts::add(const Agent& agent, std::string_view text) {
  const Path file = agent / "forgotten.json";
  write_record(file, read_record(file).with(to_lower(text), now_ms()));
}

bool ForgottenTexts::covers(std::string_view message, std::int64_t said_ms) const {
  return std::ranges::any_of(forgotten_ms_, [&](const auto& entry) {
    return entry.second >= said_ms && contains(to_lower(message), entry.first);
  });
}

}  // namespace sleeptime
