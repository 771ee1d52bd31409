#include "providers/formats/formats.hpp"

#include "base/error.hpp"
#include "config/unsupported.hpp"

namespace piso {

std::unique_ptr<WireFormat> make_wire_format(const ModelInfo& model) {
  if (model.api == "openai-completions") return make_chat_format(model);
  if (model.api == "openai-responses" || model.api == "azure-openai-responses") return make_responses_format(model);
  if (model.api == "anthropic-messages") return make_anthropic_format(model);
  if (model.api == "google-generative-ai") return make_gemini_format(model);
  if (const std::string why = why_unsupported(model.api); !why.empty()) throw Error("{}: {}", model.reference(), why);
  throw Error(
      "{} needs the API \"{}\"; piso speaks openai-completions, openai-responses, azure-openai-responses, "
      "anthropic-messages and google-generative-ai",
      model.reference(), model.api);
}

}  // namespace piso
