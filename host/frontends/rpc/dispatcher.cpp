#include "frontends/rpc/dispatcher.hpp"

namespace piso::rpc {

void Dispatcher::post(Job job, const std::stop_token& stop) {
  constexpr std::size_t kMaxWaiting = 64;
  Lock lock(mutex_);
  if (!changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return waiting_.size() < kMaxWaiting; })) return;
  waiting_.push_back(std::move(job));
  changed_.notify_all();
}

void Dispatcher::close() {
  const Lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
}

void Dispatcher::run(const std::stop_token& stop) {
  Lock lock(mutex_);
  for (;;) {
    changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return is_closed_ || !waiting_.empty(); });
    if (stop.stop_requested() || waiting_.empty()) return;
    start(std::move(waiting_.front()));
    waiting_.pop_front();
    changed_.notify_all();
    changed_.wait_for(lock, stop, max_hold_, [&]() PISO_REQUIRES(mutex_) { return !is_held_up_; });
  }
}

void Dispatcher::let_next_start() {
  const Lock lock(mutex_);
  is_held_up_ = false;
  changed_.notify_all();
}

bool Dispatcher::wait_until_idle(const std::stop_token& stop) {
  Lock lock(mutex_);
  return changed_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return ended_ == started_; });
}

void Dispatcher::start(Job job) {
  threads_.remove_if([](const auto& thread) { return thread.wait_for(Millis(0)) == std::future_status::ready; });
  threads_.push_back(std::async(std::launch::async, [this, number = started_ + 1, job = std::move(job)] {
    job([this, number] { let_next_start_after(number); });
    let_next_start_after(number);
    const Lock lock(mutex_);
    ++ended_;
    changed_.notify_all();
  }));
  ++started_;
  is_held_up_ = true;
}

void Dispatcher::let_next_start_after(std::uint64_t number) {
  const Lock lock(mutex_);
  if (number == started_) is_held_up_ = false;
  changed_.notify_all();
}

}  // namespace piso::rpc
