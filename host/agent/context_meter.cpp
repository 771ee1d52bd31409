#include "agent/context_meter.hpp"

#include "core/tokens.hpp"

namespace piso {

void ContextMeter::update(const Messages& messages) {
  const bool only_grew = seen_ > 0 && seen_ <= messages.size() && messages[0] == first_ && messages[seen_ - 1] == last_;
  if (!only_grew) *this = {};
  if (messages.empty()) return;
  for (; seen_ < messages.size(); ++seen_) add(*messages[seen_]);
  first_ = messages.front();
  last_ = messages.back();
}

void ContextMeter::add(const Message& message) {
  if (message.as<CompactionSummary>() != nullptr) compacted_at_ = message.timestamp;
  const auto* reply = message.as<AssistantMessage>();
  if (reply != nullptr && reply->failed()) return;
  // A reply that a compaction kept still carries the count of the longer conversation.
  if (reply != nullptr && reply->usage.prompt() > 0 && message.timestamp > compacted_at_) {
    tokens_ = reply->usage.total();
    counted_ = true;
  } else {
    tokens_ += estimate_tokens(message);
  }
}

}  // namespace piso
