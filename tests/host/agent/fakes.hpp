#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "core/model.hpp"

namespace piso::test {

inline ModelReply says(std::string text) {
  return {.message = {.content = {Text{std::move(text)}}, .stop_reason = StopReason::Stop}};
}

inline ModelReply calls(const std::vector<ToolCall>& wanted) {
  return {.message = {.content = {wanted.begin(), wanted.end()}, .stop_reason = StopReason::ToolUse}};
}

inline ModelReply fails(std::string cause, Remedy remedy) {
  return {.message = {.stop_reason = StopReason::Error, .error_message = std::move(cause)}, .remedy = remedy};
}

/// Gives the planned replies in turn, and then says "done".
class ScriptedModel final : public Model {
 public:
  const ModelInfo& info() const override { return facts; }

  ModelReply complete(const ModelRequest& request, const StreamObserver&, const std::stop_token&) override {
    requests.push_back(request);
    if (planned.empty()) return says("done");
    ModelReply reply = std::move(planned.front());
    planned.pop_front();
    return reply;
  }

  ModelInfo facts;
  std::deque<ModelReply> planned;
  std::vector<ModelRequest> requests;
};

class LambdaTool final : public Tool {
 public:
  using Body = std::function<ToolResult(const ToolInvocation&)>;

  LambdaTool(std::string name, Body body)
      : spec_{.name = std::move(name), .parameters = {R"({"type":"object","properties":{"n":{"type":"integer"}}})"}},
        body_(std::move(body)) {}

  const ToolSpec& spec() const override { return spec_; }
  ToolResult execute(const ToolInvocation& invocation) override { return body_(invocation); }

 private:
  ToolSpec spec_;
  Body body_;
};

}  // namespace piso::test
