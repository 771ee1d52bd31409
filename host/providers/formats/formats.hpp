#pragma once

#include <memory>

#include "providers/wire_format.hpp"

namespace piso {

/// The format that `model.api` names. Throws an Error if there is none.
std::unique_ptr<WireFormat> make_wire_format(const ModelInfo& model);

std::unique_ptr<WireFormat> make_chat_format(const ModelInfo& model);
std::unique_ptr<WireFormat> make_anthropic_format(const ModelInfo& model);
std::unique_ptr<WireFormat> make_responses_format(const ModelInfo& model);
std::unique_ptr<WireFormat> make_gemini_format(const ModelInfo& model);

/// With `needs_ending` false, a stream that ends cleanly is complete even if it does not say so.
std::unique_ptr<Decoder> make_chat_decoder(ReplyBuilder& reply, bool needs_ending);
std::unique_ptr<Decoder> make_anthropic_decoder(ReplyBuilder& reply);
std::unique_ptr<Decoder> make_responses_decoder(ReplyBuilder& reply);
std::unique_ptr<Decoder> make_gemini_decoder(ReplyBuilder& reply);

}  // namespace piso
