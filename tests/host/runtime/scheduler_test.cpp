#include "runtime/scheduler.hpp"

#include <future>
#include <string>

#include "base/error.hpp"
#include "support/catch.hpp"

namespace piso {
namespace {

struct SchedulerRig {
  std::string record;
  std::promise<void> go;
  Scheduler scheduler{[this](const std::string& failure) { record += failure; }};
};

TEST_CASE_METHOD(SchedulerRig, "a job for between turns overtakes a run, and runs once") {
  scheduler.post([&](const std::stop_token& stop) {
    go.get_future().wait();
    record += "turn,";
    scheduler.run_jobs_between_turns(stop);
    record += "turn,";
  });
  scheduler.post([&](const auto&) { record += "next run"; });
  scheduler.post([&](const auto&) { record += "reload,"; }, Scheduler::When::BetweenTurns);
  go.set_value();
  scheduler.wait_until_idle();
  CHECK(record == "turn,reload,turn,next run");
}

TEST_CASE_METHOD(SchedulerRig, "a stop reaches the jobs that wait, but none that comes later") {
  const auto note = [&](const std::stop_token& stop) { record += stop.stop_requested() ? "stopped," : "free,"; };
  scheduler.post([&](const auto&) { go.get_future().wait(); });
  scheduler.post(note);
  scheduler.stop_jobs();
  go.set_value();
  scheduler.perform(note);
  CHECK(record == "stopped,free,");
}

TEST_CASE_METHOD(SchedulerRig, "a job that waits for the scheduler fails instead of hanging") {
  scheduler.post([&](const auto&) { scheduler.wait_until_idle(); });
  scheduler.wait_until_idle();
  CHECK(record.starts_with("this waits for the run"));
}

}  // namespace
}  // namespace piso
