#pragma once

#include <future>
#include <mutex>

/// Holds a thread at one place until the test lets it go on, which is how a test picks an interleaving.
class Checkpoint {
 public:
  /// On the thread that is to be held.
  void pass() {
    std::call_once(first_arrival_, [this] { reached_.set_value(); });
    is_open_.wait();
  }

  void wait_until_reached() const { is_reached_.wait(); }
  void open() { opened_.set_value(); }

 private:
  std::once_flag first_arrival_;
  std::promise<void> reached_;
  std::promise<void> opened_;
  std::shared_future<void> is_reached_ = reached_.get_future().share();
  std::shared_future<void> is_open_ = opened_.get_future().share();
};
