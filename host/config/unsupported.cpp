#include "config/unsupported.hpp"

#include <fmt/core.h>

namespace piso {
namespace {

struct Unsupported {
  std::string_view provider;
  std::string_view api;
  std::string_view way_round;
};

constexpr Unsupported kUnsupported[] = {
    {"amazon-bedrock", "bedrock-converse-stream",
     "put Bedrock's OpenAI-compatible address and a Bedrock API key into models.json, or use a gateway such as "
     "LiteLLM"},
    {"google-vertex", "google-vertex",
     "use the provider google with GEMINI_API_KEY, or put Vertex's OpenAI-compatible address into models.json with "
     "\"apiKey\": \"!gcloud auth print-access-token\""},
    {"openai-codex", "openai-codex-responses", "/login openai signs in with the same ChatGPT plan"},
    {"google-ai-ultra", "google-interactions", "use the provider google with GEMINI_API_KEY"},
    {"github-copilot", "github-copilot", "GitHub admits only approved clients, so use a key of the model's own maker"},
    {"radius", "pi-messages", "it is pi's own service, so use a key of the model's maker, or openrouter"},
};

}  // namespace

std::string why_unsupported(std::string_view name) {
  for (const auto& [provider, api, way_round] : kUnsupported) {
    if (name == provider || name == api) return fmt::format("piso does not support {}: {}", name, way_round);
  }
  return {};
}

}  // namespace piso
