#pragma once

#include <cstdint>

#include "reflection/assignment.hpp"

namespace sleeptime {

/// Counts what the requests for one payload cost, and notices a server that did not read them whole.
class Meter {
 public:
  explicit Meter(const Assignment& assignment) : assignment_(assignment) {}

  /// `sent_tokens` is an estimate, which stands in where the server counts nothing.
  void count(const Json& reply, std::int64_t sent_tokens);
  /// Throws if a server counted far fewer tokens than were sent.
  void require_whole_prompts() const;

  std::int64_t spent() const { return spent_; }

 private:
  const Assignment& assignment_;
  std::int64_t spent_ = 0;
  std::string cut_;  ///< The figures of a prompt that was cut.
};

}  // namespace sleeptime
