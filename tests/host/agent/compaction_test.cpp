#include "agent/compaction.hpp"

#include "agent/context_meter.hpp"
#include "base/text.hpp"
#include "core/tokens.hpp"
#include "host/agent/fakes.hpp"
#include "support/catch.hpp"

namespace piso::test {
namespace {

std::string words_worth(std::size_t tokens) { return std::string(tokens * 4, 'x'); }
MessagePtr asked(std::size_t tokens) { return make_user_message(words_worth(tokens)); }
MessagePtr answered(std::size_t tokens) { return make_message(says(words_worth(tokens)).message); }
MessagePtr returned(std::size_t tokens) {
  return make_message(ToolResultMessage{"a", "read", ToolResult::text(words_worth(tokens))});
}
MessagePtr counted(std::int64_t tokens, std::int64_t timestamp) {
  const AssistantMessage reply{.content = {Text{"four"}}, .usage = {.input = tokens}, .stop_reason = StopReason::Stop};
  return std::make_shared<Message>(Message{reply, timestamp});
}

TEST_CASE("the cut keeps the recent tokens and never parts a call from its result") {
  const Messages messages{asked(100), answered(10), returned(100), answered(10), returned(100)};
  CHECK(find_cut(messages, 50, 1000) == 3);
  CHECK(find_cut(messages, 150, 1000) == 1);
  CHECK(find_cut(messages, 1000, 1000) == 0);
}

TEST_CASE("a message that would fill the window again is not kept, unless it is the last") {
  const MessagePtr refused = make_message(fails("too long", Remedy::Compact).message);
  CHECK(find_cut({asked(10), asked(9000), refused, asked(10)}, 100, 1000) == 3);
  CHECK(find_cut({asked(10), asked(9000), refused}, 100, 1000) == 1);
}

TEST_CASE("a reserve that is larger than the window is scaled down") {
  CHECK(compaction_threshold({}, 128'000) == 111'616);
  CHECK(compaction_threshold({}, 8000) == 6000);
  CHECK(compaction_threshold({}, 20'000) == 15'000);
  CHECK(compaction_threshold({}, 1'000'000) == 937'500);
  CHECK(compaction_threshold({.reserve_tokens = 9000}, 20'000) == 11'000);
  CHECK(!compaction_threshold({.enabled = false}, 8000));
}

TEST_CASE("the meter trusts a provider's count only if it came after the compaction") {
  ContextMeter meter;
  Messages messages{asked(5), counted(9000, 10), asked(20)};
  meter.update(messages);
  CHECK(meter.tokens(100) == 9020);

  messages[0] = std::make_shared<Message>(Message{CompactionSummary{"in short"}, 50});
  meter.update(messages);
  CHECK(meter.awaits_count());
  CHECK(meter.tokens(100) < 200);

  messages.push_back(counted(300, 60));
  meter.update(messages);
  CHECK(meter.tokens(100) == 300);
}

TEST_CASE("a history larger than the window is summarised in rounds that each fit") {
  ScriptedModel model;
  model.facts.context_window = 4000;
  model.planned = {says("first part"), says("second part")};
  const SummaryTask task{.messages = {asked(2000), asked(2000), asked(50'000)}, .earlier_summary = "long ago"};

  CHECK(summarize(model, task, {}, {}).text == "done");
  REQUIRE(model.requests.size() == 3);
  CHECK(contains(text_of(*model.requests[0].messages[0]), "long ago"));
  CHECK(contains(text_of(*model.requests[2].messages[0]), "second part"));
  for (const ModelRequest& request : model.requests) {
    CHECK(estimate_tokens(*request.messages[0]) + request.max_tokens.value() < 4000);
  }
}

TEST_CASE("a summary that was cut off is refused") {
  ScriptedModel model;
  model.planned = {says("half of i")};
  model.planned[0].message.stop_reason = StopReason::Length;
  CHECK_THROWS_AS(summarize(model, {.messages = {asked(10)}}, {}, {}), Error);
}

}  // namespace
}  // namespace piso::test
