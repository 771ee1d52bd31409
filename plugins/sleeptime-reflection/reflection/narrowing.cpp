#include "reflection/narrowing.hpp"

#include <algorithm>

#include "reflection/backlog.hpp"

namespace sleeptime {
namespace {

constexpr std::int64_t kFailuresBeforeNarrowing = 2;

std::size_t half_of(std::size_t count) { return std::max<std::size_t>(count / 2, 1); }

}  // namespace

Narrowing Narrowing::from(const Json& json) {
  Narrowing narrowing;
  narrowing.head_ = json["head"].string();
  narrowing.failures_ = json["failures"].integer();
  narrowing.messages_ = position_in(json["messages"]);
  narrowing.exchanges_ = position_in(json["exchanges"]);
  narrowing.passed_over_ = position_in(json["passedOver"]);
  narrowing.is_turn_of_others_ = json["turnOfOthers"].boolean();
  narrowing.splits_exchange_ = json["splitsExchange"].boolean();
  return narrowing;
}

Json Narrowing::json() const {
  if (head_.empty()) return {};
  return {{"head", head_},
          {"failures", failures_},
          {"messages", messages_},
          {"exchanges", exchanges_},
          {"passedOver", passed_over_},
          {"turnOfOthers", is_turn_of_others_},
          {"splitsExchange", splits_exchange_}};
}

Portion Narrowing::next_portion(const Backlog& backlog, bool is_model_up) const {
  if (failures_at(backlog.head()) < kFailuresBeforeNarrowing) return {};
  if (exchanges_ > 1) return {.max_exchanges = half_of(exchanges_)};
  if (is_turn_of_others_ && !is_model_up) return {.passed_over = passed_over_, .max_exchanges = 1};
  // Pieces lack their context, so an exchange stays whole while this may be an outage.
  const bool splits = splits_exchange_ || (is_turn_of_others_ && is_model_up);
  if (!splits) return {.max_exchanges = 1};
  return {.max_messages = backlog.front().role == "user" ? 1 : half_of(messages_)};
}

void Narrowing::note_success(const std::string& head, const std::string& next_head, const Payload& payload) {
  if (head != head_) return;
  if (failures_ < kFailuresBeforeNarrowing || payload.messages.size() >= messages_) {
    *this = {};
    return;
  }
  head_ = next_head;
  messages_ -= payload.messages.size();
  splits_exchange_ = exchanges_ == 1;
  exchanges_ = std::max<std::size_t>(exchanges_ - std::min(payload.exchanges, exchanges_), 1);
  passed_over_ = 0;
  is_turn_of_others_ = false;
}

bool Narrowing::note_failure(const std::string& head, const Payload& payload, bool is_model_up) {
  if (head != head_) *this = {};
  const bool is_alone = payload.messages.size() == 1;
  if (is_alone && is_model_up && failures_ >= kFailuresBeforeNarrowing) {
    *this = {};
    return true;
  }
  head_ = head;
  ++failures_;
  messages_ = payload.messages.size();
  exchanges_ = payload.exchanges;
  splits_exchange_ = exchanges_ == 1 && (splits_exchange_ || is_model_up);
  is_turn_of_others_ = is_alone || (exchanges_ == 1 && !splits_exchange_);
  passed_over_ = is_turn_of_others_ ? std::max(passed_over_, messages_) : 0;
  return false;
}

void Narrowing::note_failure_of_others(const Payload& payload) {
  passed_over_ += payload.messages.size();
  is_turn_of_others_ = false;
}

void Narrowing::note_no_others() {
  passed_over_ = 0;
  is_turn_of_others_ = false;
}

}  // namespace sleeptime
