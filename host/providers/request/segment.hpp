// The one repair pass. Whatever was stored (a crash, an abort, another provider's ids), every wire format is handed
// calls that each have one result, and nothing that is empty.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/message.hpp"

namespace piso {

struct AnsweredCall {
  std::string id;    ///< One that the wire format accepts, and that no other call of the request has.
  std::string name;  ///< Likewise acceptable.
  const ToolCall* call;
  Content result;  ///< Text and images; never empty.
  bool is_error;
};

/// A reply and all that follows it up to the next one. It points into the messages that it was made from.
struct Segment {
  const AssistantMessage* reply = nullptr;  ///< Null in the first segment.
  bool replays_reasoning = false;           ///< The reply's thinking and signatures are valid in this request.
  std::vector<AnsweredCall> calls;          ///< Those of the reply, in order.
  std::vector<Content> inputs;              ///< The user's messages: text and images, none of them empty.
  std::size_t number = 0;                   ///< Its place in the request.
};

struct SegmentRules {
  std::string_view instead_of_images;  ///< Empty if they are sent.
  std::function<std::string(std::string_view stored_id)> claim_call_id;
};

/// True of a reply that is sent back: it has not failed, and says or calls something.
bool starts_segment(const Message& message);

/// Only the first of `messages` may be one that starts a segment.
Segment make_segment(std::span<const MessagePtr> messages, const SegmentRules& rules);

}  // namespace piso
