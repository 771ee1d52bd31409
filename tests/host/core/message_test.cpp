#include "base/json.hpp"
#include "core/message_json.hpp"
#include "core/model_info.hpp"
#include "core/tokens.hpp"
#include "support/catch.hpp"

using namespace piso;

TEST_CASE("every role survives a round trip through JSON") {
  const auto text = GENERATE(
      R"({"role":"user","content":[{"type":"image","data":"AA==","mimeType":"image/png"}],"plugin":"p","timestamp":1})",
      R"({"role":"assistant","content":[{"type":"thinking","thinking":"","thinkingSignature":"s","redacted":true},
          {"type":"toolCall","id":"c","name":"read","arguments":{"z":1,"a":2}}],"api":"a","provider":"p","model":"m",
          "usage":{"input":1,"output":2,"cacheRead":3,"cacheWrite":4,"totalTokens":10,
          "cost":{"input":0.5,"output":0,"cacheRead":0,"cacheWrite":0,"total":0.5}},"stopReason":"toolUse","timestamp":1})",
      R"({"role":"toolResult","toolCallId":"c","toolName":"t","content":[],"details":[1],"isError":true,"timestamp":1})",
      R"({"role":"bashExecution","command":"c","output":"o","exitCode":2,"cancelled":false,"truncated":false,
          "timestamp":1})",
      R"({"role":"custom","customType":"t","content":[{"type":"text","text":"x"}],"display":false,"timestamp":1})",
      R"({"role":"branchSummary","summary":"s","fromId":"f","timestamp":1})",
      R"({"role":"compactionSummary","summary":"s","tokensBefore":5,"timestamp":1})");
  CHECK(to_json(*message_from_json(parse_json(text))) == parse_json(text));
}

TEST_CASE("pi's system messages are no part of a request") {
  CHECK(message_from_json(parse_json(R"({"role":"system","content":""})")) == nullptr);
}

TEST_CASE("a Chinese character counts as a token") {
  CHECK(estimate_tokens("abcdefgh") == 2);
  CHECK(estimate_tokens("汉字汉字") == 4);
}

TEST_CASE("a thinking level is clamped to what the model has") {
  ModelInfo model;
  CHECK(model.clamp(ThinkingLevel::High) == ThinkingLevel::Off);
  model.reasoning = true;
  model.thinking_level_map[ThinkingLevel::Minimal] = std::nullopt;
  CHECK(model.clamp(ThinkingLevel::Minimal) == ThinkingLevel::Low);
  CHECK(model.clamp(ThinkingLevel::Max) == ThinkingLevel::High);
}
