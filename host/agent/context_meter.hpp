#pragma once

#include <cstddef>
#include <cstdint>

#include "core/message.hpp"

namespace piso {

/// Sizes a growing conversation: the provider's last count, plus estimates for what came after it.
/// Each update costs only the messages that are new.
class ContextMeter {
 public:
  void update(const Messages& messages);

  /// `preamble` estimates the system prompt and the tools, which a provider's count already includes.
  std::int64_t tokens(std::int64_t preamble) const { return counted_ ? tokens_ : tokens_ + preamble; }
  /// True from a compaction until a provider has counted again.
  bool awaits_count() const { return compacted_at_ != 0 && !counted_; }

 private:
  void add(const Message& message);

  std::size_t seen_ = 0;
  MessagePtr first_;
  MessagePtr last_;
  std::int64_t tokens_ = 0;
  std::int64_t compacted_at_ = 0;
  bool counted_ = false;
};

}  // namespace piso
