#pragma once

#include <chrono>
#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <utility>

namespace mcp {

/// The plugin's threads. Once the plugin is closed every call of the host fails, and that ends their work.
class Workers {
 public:
  /// An exception ends the work and is dropped, so work whose failure matters catches it.
  void start(std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    running_.remove_if([](const auto& job) { return job.wait_for(std::chrono::seconds(0)) == kReady; });
    running_.push_back(std::async(std::launch::async, std::move(work)));
  }

  /// Also waits for the work that is started meanwhile.
  void join() {
    // Destroying a future of std::async waits for its work.
    for (auto jobs = take_all(); !jobs.empty(); jobs = take_all()) jobs.clear();
  }

 private:
  static constexpr std::future_status kReady = std::future_status::ready;

  std::list<std::future<void>> take_all() {
    const std::lock_guard lock(mutex_);
    return std::exchange(running_, {});
  }

  std::mutex mutex_;
  std::list<std::future<void>> running_;
};

}  // namespace mcp
