// Every error that piso recognises by its words. "pi" stands for the lists in pi-ai's utils/overflow.js and
// utils/retry.js. A test checks that each wording leads to the cause of its row.
#include "providers/known_errors.hpp"

#include <string>

#include "base/text.hpp"

namespace piso {
namespace {

// clang-format off
constexpr KnownError kKnownErrors[] = {
    {Cause::NoCredit, "insufficient_quota", "insufficient_quota", "OpenAI's error code"},
    {Cause::NoCredit, "insufficient balance", "Insufficient Balance", "DeepSeek"},
    {Cause::NoCredit, "credit balance", "Your credit balance is too low to access the Anthropic API", "Anthropic"},
    {Cause::NoCredit, "usagelimiterror", "FreeUsageLimitError", "OpenCode, in pi"},
    {Cause::NoCredit, "usage limit reached", "Monthly usage limit reached", "OpenCode Go, in pi"},
    {Cause::NoCredit, "usage_limit_exceeded", "subscription_sharing_usage_limit_exceeded", "ChatGPT plans, in pi"},

    {Cause::RateLimit, "rate limit", "Rate limit reached for model", "Groq"},
    {Cause::RateLimit, "rate_limit", "rate_limit_error", "Anthropic's error type"},
    {Cause::RateLimit, "ratelimit", "litellm.RateLimitError", "LiteLLM"},
    {Cause::RateLimit, "per minute", "Tokens per minute limit exceeded", "Cerebras, in opencode#13015"},
    {Cause::RateLimit, "throttl", "ThrottlingException", "Bedrock, in pi#2699"},
    {Cause::RateLimit, "too many tokens, please wait", "Too many tokens, please wait before trying", "pi#2699"},
    {Cause::RateLimit, "too many requests", "Too Many Requests", "HTTP's name of status 429"},
    {Cause::RateLimit, "resource_exhausted", "RESOURCE_EXHAUSTED", "Gemini's status"},
    {Cause::RateLimit, "rate increased too quickly", "rate increased too quickly", "Qwen, in pi#2952"},

    {Cause::Transient, "overloaded", "overloaded_error", "Anthropic's error type"},
    {Cause::Transient, "api_error", "api_error", "Anthropic's error type"},
    {Cause::Transient, "server_error", "server_error", "OpenAI's error code"},
    {Cause::Transient, "server error", "Internal Server Error", "HTTP's name of status 500"},
    {Cause::Transient, "internal", "INTERNAL", "Gemini's status"},
    {Cause::Transient, "unavailable", "subscription_sharing_usage_unavailable", "ChatGPT plans, in pi"},
    {Cause::Transient, "timeout", "timeout_error", "Anthropic's error type"},
    {Cause::Transient, "timed out", "Request timed out.", "OpenAI's SDK, passed on by gateways"},
    {Cause::Transient, "try again", "Unable to complete this request right now. Please try again.", "Anthropic, in pi"},
    {Cause::Transient, "connection", "Connection closed.", "pi#12064"},
    {Cause::Transient, "upstream", "upstream SSE stream failed", "pi#12605"},
    {Cause::Transient, "provider returned*error", "Provider returned error", "OpenRouter, in pi#2264"},
    {Cause::Transient, "at capacity", "model is at capacity", "pi"},
    {Cause::Transient, "high demand", "currently experiencing high demand", "pi"},
    {Cause::Transient, "server*busy", "servers are currently busy", "pi"},
    {Cause::Transient, "was interrupted", "stream was interrupted", "pi#10920"},
    {Cause::BadGeneration, "failed_generation", "failed_generation", "A field of Groq's errors"},

    {Cause::Overflow, "prompt*too long", "prompt is too long: 213462 tokens > 200000 maximum", "Anthropic, in pi"},
    {Cause::Overflow, "request_too_large", "request_too_large", "Anthropic's error type"},
    {Cause::Overflow, "exceed*context limit", "input length and `max_tokens` exceed context limit", "Anthropic"},
    {Cause::Overflow, "input is too long", "Input is too long for requested model", "Bedrock, in pi"},
    {Cause::Overflow, "context_length_exceeded", "context_length_exceeded", "OpenAI's error code"},
    {Cause::Overflow, "exceed*context window", "Your input exceeds the context window of this model", "OpenAI, in pi"},
    {Cause::Overflow, "context_window_exceeded", "model_context_window_exceeded", "Z.AI, in pi"},
    {Cause::Overflow, "prompt exceeds max length", "Prompt exceeds max length", "Z.AI, in pi"},
    {Cause::Overflow, "exceed_context_size", "exceed_context_size_error", "llama.cpp#15780"},
    {Cause::Overflow, "exceed*context size", "the request exceeds the available context size", "llama.cpp, in pi"},
    {Cause::Overflow, "context size*exceeded", "Context size has been exceeded.", "llama.cpp#19774"},
    {Cause::Overflow, "exceed*context length", "prompt too long; exceeded max context length by", "Ollama, in pi"},
    {Cause::Overflow, "context length*exceeded", "context length exceeded", "pi"},
    {Cause::Overflow, "context window*exceed", "invalid params, context window exceeds limit", "MiniMax, in pi"},
    {Cause::Overflow, "maximum context length", "This endpoint's maximum context length is", "OpenRouter, in pi"},
    {Cause::Overflow, "maximum allowed input length", "exceeds the maximum allowed input length", "OpenRouter, in pi"},
    {Cause::Overflow, "maximum prompt length", "This model's maximum prompt length is 131072", "xAI, in pi"},
    {Cause::Overflow, "maximum model length", "is longer than the maximum model length of", "vLLM"},
    {Cause::Overflow, "input token count*exceeds", "The input token count (1196265) exceeds the", "Gemini, in pi"},
    {Cause::Overflow, "reduce*length*messages", "Please reduce the length of the messages", "Groq, in pi"},
    {Cause::Overflow, "keep*tokens*context length",
     "Trying to keep the first 9000 tokens when context the overflows. However, the model is loaded with context length",
     "lmstudio-bug-tracker#546"},
    {Cause::Overflow, "tokens*keep*context length",
     "tokens to keep from the initial prompt is greater than the context length", "LM Studio, in pi"},
    {Cause::Overflow, "longer than*context length", "is longer than the model's context length", "Together, in pi"},
    {Cause::Overflow, "exceeded model token limit", "Your request exceeded model token limit", "Kimi, in pi"},
    {Cause::Overflow, "range of input length", "Range of input length should be [1, X]", "Qwen, in pi"},
    {Cause::Overflow, "token*exceeds the limit of", "prompt token count of X exceeds the limit of Y", "Copilot, in pi"},
    {Cause::Overflow, "configured context size is", "but the configured context size is Y tokens", "DS4, in pi"},
    {Cause::Overflow, "decoded body exceeds", "decoded body exceeds 50331648 bytes", "OpenCode Go, in pi"},

    {Cause::OutputLimit, "allowed number of output tokens",
     "max_tokens: 32000 > 8192, which is the maximum allowed number of output tokens", "Anthropic"},
    {Cause::OutputLimit, "max*tokens*is too large", "max_tokens is too large: 32000", "OpenAI"},
    {Cause::OutputLimit, "max*tokens*must be less", "`max_tokens` must be less than or equal to `8192`", "Groq"},
    {Cause::OutputLimit, "range of max_tokens", "the valid range of max_tokens is [1, 8192]", "DeepSeek"},
    {Cause::OutputLimit, "fewer max_tokens", "This request requires more credits, or fewer max_tokens.", "OpenRouter"},
    {Cause::OutputLimit, "request too large*per minute",
     "Request too large for model `openai/gpt-oss-120b` on tokens per minute (TPM): Limit 8000", "Groq"},

    {Cause::Image, "image", "At least one of the image dimensions exceed max allowed size", "claude-code#5147"},
    {Cause::Image, "multimodal", "is not a multimodal model", "vLLM"},

    {Cause::Field, "unsupported", "Unsupported parameter: 'max_tokens'", "OpenAI"},
    {Cause::Field, "not supported", "Encrypted content is not supported with this model", "OpenAI"},
    {Cause::Field, "unrecognized", "Unrecognized request argument supplied", "OpenAI and Azure"},
    {Cause::Field, "unknown parameter", "Unknown parameter: 'reasoning'", "OpenAI"},
    {Cause::Field, "unknown name", "Invalid JSON payload received. Unknown name", "Gemini"},
    {Cause::Field, "valid values are", "Invalid reasoning_effort: xhigh. Valid values are: high", "Gemini"},
    {Cause::Field, "not permitted", "Extra inputs are not permitted", "Anthropic, Mistral and vLLM"},
    {Cause::Field, "not support parameter", "does not support parameter reasoningEffort", "xAI"},
    {Cause::Thinking, "not support thinking", "does not support thinking", "Ollama"},
    {Cause::Thinking, "thinking level is not", "Thinking level is not supported for this model", "Gemini"},
    {Cause::Thinking, "thinking is not supported", "adaptive thinking is not supported on this model", "Anthropic"},
    {Cause::Summary, "reasoning summaries", "must be verified to generate reasoning summaries", "litellm#16032"},
    {Cause::Signature, "signature", "Invalid `signature` in `thinking` block", "Anthropic"},
    {Cause::Signature, "invalid_encrypted_content", "invalid_encrypted_content", "OpenAI's error code"},
    {Cause::WrongFormat, "function tools with reasoning_effort",
     "Function tools with reasoning_effort are not supported for gpt-5.6 in /v1/chat/completions", "litellm#34569"},
    {Cause::WrongFormat, "only supported in v1/responses", "This model is only supported in v1/responses", "OpenAI"},

    {Cause::ReplySchema, "response_format", "This response_format type is unavailable now", "DeepSeek"},
    {Cause::ReplySchema, "response format", "This model does not support response format `json_schema`", "Groq"},
    {Cause::ReplySchema, "json_schema", "'response_format' of type 'json_schema' is not supported", "OpenAI"},
    {Cause::ReplySchema, "json schema", "JSON schema conversion failed", "llama.cpp"},
    {Cause::ReplySchema, "grammar", "Failed to parse grammar", "llama.cpp"},
    {Cause::ReplySchema, "text.format", "'text.format' of type 'json_schema' is not supported", "OpenAI"},
    {Cause::ReplySchema, "output_config", "output_config: Extra inputs are not permitted", "Anthropic"},
    {Cause::ReplySchema, "output format", "does not support output format", "Anthropic"},
    {Cause::ReplySchema, "structured output", "does not support structured outputs", "Anthropic"},
    {Cause::ReplySchema, "response mime type", "Function calling with a response mime type", "Gemini"},
    {Cause::ReplySchema, "json mode", "json mode cannot be combined with tool/function calling", "Groq"},
    {Cause::ForcedTool, "tool_choice", "Thinking may not be enabled when tool_choice forces tool use", "Anthropic"},
    {Cause::ForcedTool, "tool choice", "tool choice requires --enable-auto-tool-choice", "vLLM"},
    {Cause::ForcedTool, "forced tool", "forced tool use is not supported", "Anthropic"},
    {Cause::ForcedTool, "not support tools", "does not support tools", "Ollama"},
    {Cause::ForcedTool, "support tool use", "No endpoints found that support tool use", "OpenRouter"},
    {Cause::Temperature, "temperature", "Unsupported value: 'temperature' does not support", "OpenAI"},
};
// clang-format on

bool matches_pattern(std::string_view text, std::string_view pattern) {
  for (const std::string_view part : split(pattern, '*')) {
    const std::size_t at = text.find(part);
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + part.size());
  }
  return true;
}

}  // namespace

std::span<const KnownError> known_errors() { return kKnownErrors; }

std::set<Cause> causes_in(std::string_view error) {
  const std::string text = to_lower(error);
  std::set<Cause> causes;
  for (const KnownError& known : kKnownErrors) {
    if (matches_pattern(text, known.pattern)) causes.insert(known.cause);
  }
  return causes;
}

}  // namespace piso
