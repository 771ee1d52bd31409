#include "providers/formats/formats.hpp"

#include "base/error.hpp"
#include "providers/http/url.hpp"

namespace piso {

std::unique_ptr<WireFormat> make_wire_format(const ModelInfo& model) {
  if (model.api == "openai-completions") return make_chat_format(model);
  if (model.api == "openai-responses") return make_responses_format(model);
  if (model.api == "anthropic-messages") return make_anthropic_format(model);
  if (model.api == "google-generative-ai") {  // Google serves chat completions below its own API.
    ModelInfo compatible = model;
    compatible.base_url = append_path(model.base_url, "/openai");
    return make_chat_format(compatible);
  }
  throw Error("{} needs the API \"{}\"; piso speaks openai-completions, openai-responses and anthropic-messages",
              model.reference(), model.api);
}

}  // namespace piso
