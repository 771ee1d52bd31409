#include <piso/test_host.hpp>

#include "support/catch.hpp"

namespace {

using namespace piso::sdk;

struct AdvisorHost : TestHost {
  explicit AdvisorHost(const std::string& model, const std::string& prompt = "the goal") {
    configs["advisor"] = {{"model", model}};
    answer("find_model", {{"provider", "p"}, {"id", "wise"}, {"contextWindow", 4000}, {"maxTokens", 500}});
    answer("get_messages",
           Json::array(
               {user_message(prompt),
                {{"role", "bashExecution"}, {"command", "private"}, {"excludeFromContext", true}},
                {{"role", "assistant"}, {"content", Json::array({tool_call_block("bash", {{"command", "make"}})})}}}));
    answer("complete", {{"content", "PLAN: go on"}, {"stopReason", "stop"}});
    load(PISO_PLUGIN_FILE);
  }

  std::string record() const { return calls("complete").at(0)["messages"].items().at(0)["content"].string(); }
};

TEST_CASE("it sends the conversation as text and returns the advice") {
  AdvisorHost host("p/wise");
  CHECK(host.run_tool("advisor").text() == "PLAN: go on");
  CHECK_THAT(host.record(), has_text("the goal") && has_text("make") && !has_text("private"));
}

TEST_CASE("a conversation too long for the advisor keeps its start and its end") {
  AdvisorHost host("p/wise", "first words " + std::string(100'000, 'x'));
  host.run_tool("advisor");
  CHECK(host.record().size() < 4 * 3500);
  CHECK_THAT(host.record(), has_text("first words") && has_text("make"));
}

TEST_CASE("the advisor's failure is an error result with its cause") {
  AdvisorHost host("p/wise");
  host.answer("complete", {{"stopReason", "error"}, {"errorMessage", "no quota"}});
  const ToolOutput output = host.run_tool("advisor");
  CHECK(output.is_error);
  CHECK_THAT(output.text(), has_text("no quota"));
}

TEST_CASE("by default it asks the session's model, at its thinking level, with a record of bounded size") {
  AdvisorHost host("", std::string(1'000'000, 'x'));
  host.answer("find_model", {{"provider", "p"}, {"id", "own"}, {"contextWindow", 1'000'000}, {"maxTokens", 500}});
  host.answer("get_thinking_level", "high");
  CHECK(host.run_tool("advisor", {{"question", "Which file?"}}).text() == "PLAN: go on");
  CHECK(host.calls("complete").at(0)["model"].string().empty());
  CHECK(host.calls("complete").at(0)["thinking"].string() == "high");
  CHECK_THAT(host.record(), has_text("Which file?"));
  CHECK(host.record().size() < 4 * 33'000);
}

TEST_CASE("turned off, it asks nobody") {
  AdvisorHost host("none");
  CHECK_THAT(host.run_tool("advisor").text(), has_text("take stock"));
  CHECK(host.calls("complete").empty());
}

TEST_CASE("/advisor saves the model that is picked, and uses it at once") {
  AdvisorHost host("");
  host.answer("select", "p/wise");
  host.run_command("advisor");
  CHECK(host.calls("update_config").at(0)["changes"]["model"].string() == "p/wise");
  CHECK(host.run_tool("advisor").text() == "PLAN: go on");
}

}  // namespace
