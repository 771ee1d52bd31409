// The conversation in a wire format's bytes. A request nearly always continues the one before it, so the bytes are
// kept, only new segments are encoded, and the body is sent from where it lies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/ids.hpp"
#include "core/model.hpp"
#include "providers/wire_format.hpp"

namespace piso {

class EncodedConversation {
 public:
  /// `imageless` are the messages whose images the server has refused.
  EncodedConversation(const ModelInfo& model, const WireFormat& format, std::set<MessagePtr> imageless);

  /// Encodes what `request` adds or changes. It must come before body() and the estimates.
  void update(const ModelRequest& request);

  /// The request's body in pieces, valid until the next call of any other method. `settings` are its last fields.
  std::vector<std::string_view> body(const Json& settings);

  /// Returns a digest of all that the next reply's signatures will cover. It is empty if the format signs no prefix.
  std::string prefix_digest() const;
  std::int64_t estimated_tokens() const { return segments_.back().tokens + thinking_tokens(); }
  /// The part of the estimate that is earlier thinking.
  std::int64_t thinking_tokens() const { return segments_.back().thinking_tokens; }
  bool ends_in_text_after_results() const { return segments_.back().has_text_after_results; }

  /// From now on leaves out the reasoning that is being sent back. Returns false if there is none.
  bool void_signatures();

 private:
  /// The state after a segment, or after the preamble, from which encoding can go on.
  struct Checkpoint {
    std::size_t messages = 0;
    std::size_t bytes = 0;
    std::int64_t tokens = 0;
    std::int64_t thinking_tokens = 0;
    Digest digest;
    bool ends_in_input = false;
    bool has_text_after_results = false;
    bool has_reasoning = false;
  };

  void restart(const ModelRequest& request);
  void rewind_for(const Messages& messages);
  void append_segment(std::span<const MessagePtr> messages);
  std::string_view instead_of_images(std::span<const MessagePtr> messages) const;
  bool can_replay(const AssistantMessage& reply) const;
  std::string claim_call_id(std::string_view stored_id);

  const ModelInfo& model_;
  const WireFormat& format_;
  const std::set<MessagePtr> imageless_;
  const std::string cache_marker_;
  const bool takes_reasoning_back_;
  std::string system_prompt_;
  std::vector<ToolSpec> tools_;
  std::string forced_tool_;
  Messages messages_;
  std::string bytes_;  ///< The body, up to the end of its last message.
  std::string closing_;
  std::vector<Checkpoint> segments_;
  std::unordered_map<std::string, std::size_t> segment_of_call_;
  std::string digest_salt_;
};

}  // namespace piso
