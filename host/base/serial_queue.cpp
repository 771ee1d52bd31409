#include "base/serial_queue.hpp"

namespace piso {

SerialQueue::SerialQueue() : thread_([this] { work(); }) {}

SerialQueue::~SerialQueue() {
  post([this] {
    const Lock lock(mutex_);
    closing_ = true;
  });
  thread_.join();
}

void SerialQueue::post(std::function<void()> job) {
  const Lock lock(mutex_);
  jobs_.push_back(std::move(job));
  changed_.notify_one();
}

void SerialQueue::work() {
  for (;;) {
    Lock lock(mutex_);
    changed_.wait(lock, [this]() PISO_REQUIRES(mutex_) { return closing_ || !jobs_.empty(); });
    if (jobs_.empty()) return;
    const auto job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
  }
}

}  // namespace piso
