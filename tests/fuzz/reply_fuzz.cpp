// Any bytes as a server's response, in each wire format: a failure, or a message that can be stored.
#include "base/json.hpp"
#include "core/message_json.hpp"
#include "fuzz/fuzzing.hpp"
#include "providers/formats/formats.hpp"
#include "providers/reply/reply_reader.hpp"

FUZZ(input) {
  using namespace piso;
  failure_from_response(400, {{"retry-after", std::string(input.substr(0, 40))}}, input);
  for (const char* api : {"openai-completions", "anthropic-messages", "openai-responses", "google-generative-ai"}) {
    const ModelInfo model{.api = api};
    ReplyBuilder builder(model, [](const StreamDelta&) {});
    ReplyReader reader(make_wire_format(model)->decoder(builder));
    ModelReply reply;
    try {
      reader.feed(input.substr(0, input.size() / 2));
      reader.feed(input.substr(input.size() / 2));
      reply = builder.finish(reader.finish("text/event-stream"));
    } catch (const ProviderFailure& failure) {
      reply = builder.fail(failure);
    }
    for (const ToolCall* call : tool_calls_of(reply.message)) {
      require(!call->id.empty() && from_raw(call->arguments).is_object());
    }
    parse_json(dump_json(to_json(*make_message(reply.message))));
  }
}
