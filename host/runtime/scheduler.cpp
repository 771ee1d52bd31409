#include "runtime/scheduler.hpp"

#include <future>
#include <utility>

#include "base/error.hpp"

namespace piso {

void Scheduler::post(Job job, When when) {
  const Lock lock(mutex_);
  if (when == When::BetweenTurns) {
    between_turns_.push_back(std::move(job));
    // This takes its place in the order, in case no run gets to it first.
    job = [this](const std::stop_token& stop) { run_jobs_between_turns(stop); };
  }
  ++posted_;
  thread_.post([this, job = std::move(job), stop = stop_.token()] {
    run_guarded(job, stop);
    const Lock done(mutex_);
    ++finished_;
    progressed_.notify_all();
  });
}

void Scheduler::run_jobs_between_turns(const std::stop_token& stop) {
  std::vector<Job> due;
  if (const Lock lock(mutex_); !between_turns_.empty()) due.swap(between_turns_);
  for (const Job& job : due) run_guarded(job, stop);
}

Scheduler::Mark Scheduler::stop_jobs() {
  Lock lock(mutex_);
  const Mark mark = posted_;
  lock.unlock();
  stop_.request();
  return mark;
}

bool Scheduler::is_idle() const {
  const Lock lock(mutex_);
  return finished_ == posted_;
}

bool Scheduler::wait_until_idle(const std::stop_token& stop) {
  refuse_own_thread();
  Lock lock(mutex_);
  return progressed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return finished_ == posted_; });
}

void Scheduler::wait_for_jobs(Mark mark) {
  refuse_own_thread();
  Lock lock(mutex_);
  progressed_.wait(lock, [&]() PISO_REQUIRES(mutex_) { return finished_ >= mark; });
}

void Scheduler::await(const Job& job, When when) {
  refuse_own_thread();
  std::exception_ptr failure;  // Not in the promise, which the other thread may be the last to release.
  const auto done = std::make_shared<std::promise<void>>();
  const std::future<void> finished = done->get_future();
  post(
      [&job, &failure, done](const std::stop_token& stop) {
        try {
          job(stop);
        } catch (...) {
          failure = std::current_exception();
        }
        done->set_value();
      },
      when);
  finished.wait();
  if (failure) std::rethrow_exception(failure);
}

void Scheduler::refuse_own_thread() const {
  if (thread_.is_current_thread()) throw Error("this waits for the run, so it cannot be done from within the run");
}

void Scheduler::run_guarded(const Job& job, const std::stop_token& stop) const {
  try {
    job(stop);
  } catch (const std::exception& error) {
    on_failure_(error.what());
  }
}

}  // namespace piso
