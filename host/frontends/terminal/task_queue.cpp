#include "frontends/terminal/task_queue.hpp"

#include "frontends/terminal/scene.hpp"

namespace piso::terminal {

void TaskQueue::add(Task task) {
  const Lock lock(mutex_);
  waiting_.push_back(std::move(task));
  if (is_at_work_) show_waiting();
  queue_.post([this] { run_next(); });
}

std::vector<MarkedText> TaskQueue::withdraw() {
  const Lock lock(mutex_);
  std::vector<MarkedText> texts;
  for (const Task& task : waiting_) {
    if (!task.typed.empty()) texts.push_back(task.typed);
  }
  std::erase_if(waiting_, [](const Task& task) { return !task.typed.empty(); });
  show_waiting();
  return texts;
}

void TaskQueue::stop_current() {
  Lock lock(mutex_);
  std::stop_source current = current_;
  lock.unlock();
  current.request_stop();
}

void TaskQueue::run_next() {
  Lock lock(mutex_);
  if (waiting_.empty()) return;
  const Task task = std::move(waiting_.front());
  waiting_.pop_front();
  is_at_work_ = true;
  current_ = {};
  const std::stop_token stop = current_.get_token();
  show_waiting();
  lock.unlock();

  const auto announce = [&](const std::string& label) {
    ui_.post([label](Scene& scene) { scene.activity.set_task(label, SteadyClock::now()); });
  };
  announce(task.label);
  try {
    task.run(stop);
  } catch (const std::exception& error) {
    ui_.notify(error.what(), Severity::Error);
  }
  announce("");
  lock.lock();
  is_at_work_ = false;
}

void TaskQueue::show_waiting() {
  std::vector<std::string> texts;
  for (const Task& task : waiting_) {
    if (!task.typed.empty()) texts.push_back(task.typed.str());
  }
  ui_.post([texts](Scene& scene) { scene.waiting = texts; });
}

}  // namespace piso::terminal
