#include "runtime/scheduler.hpp"

#include <future>
#include <utility>

#include "base/error.hpp"

namespace piso {

void Scheduler::post(Job job, When when) {
  const std::lock_guard lock(mutex_);
  if (when == When::BetweenTurns) {
    interjections_.push_back(std::exchange(job, [this](const std::stop_token& stop) { run_interjections(stop); }));
  }
  ++unfinished_;
  thread_.post([this, job = std::move(job), stop = stop_.get_token()] {
    run_guarded(job, stop);
    const std::lock_guard done(mutex_);
    if (--unfinished_ == 0) idle_.notify_all();
  });
}

void Scheduler::run_interjections(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (interjections_.empty()) return;
  const std::deque<Job> due = std::exchange(interjections_, {});
  lock.unlock();
  for (const Job& job : due) run_guarded(job, stop);
}

void Scheduler::stop_jobs() {
  std::unique_lock lock(mutex_);
  std::stop_source stopped = std::exchange(stop_, {});
  lock.unlock();
  stopped.request_stop();
}

bool Scheduler::is_idle() const {
  const std::lock_guard lock(mutex_);
  return unfinished_ == 0;
}

void Scheduler::wait_until_idle() {
  refuse_own_thread();
  std::unique_lock lock(mutex_);
  idle_.wait(lock, [this] { return unfinished_ == 0; });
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
