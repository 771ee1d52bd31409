// The conversation in a wire format's bytes. A request nearly always continues the one before it, so the bytes are
// kept, only new turns are encoded, and the body is sent from where it lies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/ids.hpp"
#include "core/model.hpp"
#include "providers/wire_format.hpp"

namespace piso {

class Transcript {
 public:
  Transcript(const ModelInfo& model, const WireFormat& format) : model_(model), format_(format) {}

  void update(const ModelRequest& request);

  /// The request's body in pieces, valid until the next call of any other method. `settings` are its last fields.
  std::vector<std::string_view> body(const Json& settings);

  /// Of all that the next reply's signatures will cover; empty if they cover nothing.
  std::string prefix_digest() const;
  std::int64_t estimated_tokens() const { return turns_.back().tokens; }
  bool ends_in_text_after_results() const { return turns_.back().has_text_after_results; }

  /// From now on leaves out the reasoning that is being sent back. Returns false if there is none.
  bool void_signatures();

 private:
  /// The state after a turn, or after the preamble, from which encoding can go on.
  struct Checkpoint {
    std::size_t messages = 0;
    std::size_t bytes = 0;
    std::int64_t tokens = 0;
    Digest digest;
    bool ends_in_input = false;
    bool has_text_after_results = false;
    bool has_reasoning = false;
  };

  void restart(const ModelRequest& request);
  void rewind_for(const Messages& messages);
  void append_turn(std::span<const MessagePtr> messages);
  bool can_replay(const AssistantMessage& reply) const;
  std::string claim_call_id(std::string_view stored_id);

  const ModelInfo& model_;
  const WireFormat& format_;
  std::string system_prompt_;
  std::vector<ToolSpec> tools_;
  std::string forced_tool_;
  Messages messages_;
  std::string bytes_;  ///< The body, up to the end of its last message.
  std::string closing_;
  std::vector<Checkpoint> turns_;
  std::unordered_map<std::string, std::size_t> turn_of_call_;
  std::string digest_salt_;
};

}  // namespace piso
