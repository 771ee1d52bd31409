#include "runtime/run_control.hpp"

#include "base/error.hpp"
#include "support/catch.hpp"

namespace piso {
namespace {

struct RunningControl {
  RunningControl() { control.admit(prompt, {}, {}); }

  /// With a token that has been stopped, a prompt that would have to wait throws instead.
  RunControl::Next admit_without_waiting() {
    std::stop_source impatient;
    impatient.request_stop();
    return control.admit(prompt, Delivery::Steer, impatient.get_token());
  }

  const MessagePtr prompt = make_user_message("go");
  std::optional<RunOutcome> outcome = RunOutcome();
  RunControl control;
};

TEST_CASE_METHOD(RunningControl, "a run cannot settle while input waits for it") {
  CHECK(admit_without_waiting() == RunControl::Next::Nothing);
  CHECK_FALSE(control.try_to_settle(outcome, false));
  CHECK(control.take(Delivery::Steer, QueueMode::All).size() == 1);
  CHECK(control.try_to_settle(outcome, false));
}

TEST_CASE_METHOD(RunningControl, "a prompt waits while a run stops and settles") {
  control.abort("enough");
  CHECK(control.phase() == RunPhase::Stopping);
  CHECK(control.stop_token().stop_requested());
  CHECK_THROWS_AS(admit_without_waiting(), Error);

  CHECK(control.try_to_settle(outcome, false));
  CHECK(control.phase() == RunPhase::Settling);
  CHECK(control.last_outcome().error == "enough");
  CHECK_THROWS_AS(admit_without_waiting(), Error);

  control.end_run();
  CHECK(admit_without_waiting() == RunControl::Next::StartRun);
  CHECK_FALSE(control.stop_token().stop_requested());
}

TEST_CASE_METHOD(RunningControl, "a plugin may start the next run while one settles") {
  control.set_prompt_override({"for one run"});
  control.try_to_settle(outcome, false);
  CHECK(control.send(Prompt(), true) == RunControl::Next::StartRun);
  control.end_run();
  CHECK(control.phase() == RunPhase::Running);
  CHECK(control.prompt_override().text.empty());
}

}  // namespace
}  // namespace piso
