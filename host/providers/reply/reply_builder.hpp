// Collects a reply from its pieces, in any wire format, and judges it: an empty or cut reply is never a success.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model.hpp"
#include "providers/failure.hpp"

namespace piso {

inline constexpr std::size_t kMaxReplyBytes = 64 << 20;
inline constexpr std::size_t kMaxReplyBlocks = 4096;

/// How the server says that a reply ended.
enum class Ending { Complete, OutputLimit };

class ReplyBuilder {
 public:
  ReplyBuilder(const ModelInfo& model, std::function<void(const StreamDelta&)> on_delta);

  /// Starts a block, which has no text or arguments yet, and returns its index. A call gets an id if it lacks one of
  /// its own.
  std::size_t open(Block block);
  /// Adds to the text of a block, or to the arguments of a call.
  void append(std::size_t index, std::string_view piece);
  /// Ends a text or thinking block. Calls end with the reply, since only its end shows whether they were cut.
  void close(std::size_t index);

  template <typename Kind>
  Kind& block(std::size_t index) {
    return std::get<Kind>(message_.content.at(index));
  }
  /// All that has been appended to a block.
  std::string& text(std::size_t index);

  void set_response_id(std::string_view id);
  Usage& usage() { return message_.usage; }
  /// In US dollars, from a server that bills by prices of its own.
  void set_billed_cost(double cost) { billed_cost_ = cost; }

  /// Counts bytes that a decoder keeps aside towards kMaxReplyBytes.
  void account_for(std::size_t bytes);
  /// Grows with every piece of the reply, and with nothing else.
  std::size_t size() const { return size_; }

  // Each of these ends the builder's use.
  ModelReply finish(Ending ending);
  ModelReply fail(const ProviderFailure& failure);
  ModelReply abort();

 private:
  std::string unique_call_id(const std::string& wanted) const;
  void emit(StreamDelta::Phase phase, std::size_t index, std::string_view text) const;
  ModelReply conclude(StopReason reason, std::string error);
  void compute_cost();

  const ModelInfo& model_;
  std::function<void(const StreamDelta&)> on_delta_;
  AssistantMessage message_;
  std::vector<bool> is_open_;
  std::size_t size_ = 0;
  std::optional<double> billed_cost_;
};

}  // namespace piso
