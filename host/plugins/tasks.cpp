#include "plugins/tasks.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace piso::plugins {

Tasks::Id Tasks::start(Work work) {
  constexpr std::size_t kMaxTasks = 256;
  const Lock lock(mutex_);
  if (closed_) throw Error("the plugin has been unloaded");
  std::erase_if(tasks_, [](const auto& task) { return task.second.done; });
  if (tasks_.size() >= kMaxTasks) throw Error("{} are pending already", kMaxTasks);

  const Id id = ++last_id_;
  Task& task = tasks_[id];
  try {
    task.thread = std::jthread([this, id, &task, work = std::move(work)](const std::stop_token& stop) {
      const std::optional<int> result = work(stop);
      const Lock finishing(mutex_);
      if (result) results_[id] = *result;
      task.done = true;
      finished_.notify_all();
    });
  } catch (const std::system_error&) {
    tasks_.erase(id);  // With no thread, it would never be done.
    throw;
  }
  return id;
}

bool Tasks::stop(Id id) {
  const Lock lock(mutex_);
  const auto found = tasks_.find(id);
  return found != tasks_.end() && !found->second.done && found->second.thread.request_stop();
}

std::optional<int> Tasks::wait(Id id, const std::stop_token& stop) {
  Lock lock(mutex_);
  if (id < 1 || id > last_id_) throw Error("there is no job {}", id);
  finished_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return !tasks_.contains(id) || tasks_[id].done; });
  return results_.contains(id) ? std::optional(results_[id]) : std::nullopt;
}

bool Tasks::is_empty() {
  const Lock lock(mutex_);
  return are_all_done();
}

void Tasks::wait_until_empty(const std::stop_token& stop) {
  Lock lock(mutex_);
  finished_.wait(lock, stop, [&]() PISO_REQUIRES(mutex_) { return are_all_done(); });
}

bool Tasks::are_all_done() const {
  return std::ranges::all_of(tasks_, [](const auto& task) { return task.second.done; });
}

void Tasks::close() {
  const Lock lock(mutex_);
  closed_ = true;
  for (auto& [id, task] : tasks_) task.thread.request_stop();
}

void Tasks::join() {
  Lock lock(mutex_);
  std::map<Id, Task> ending = std::move(tasks_);
  tasks_.clear();
  lock.unlock();  // A task takes the lock as it ends.
  for (auto& [id, task] : ending) {
    task.thread.request_stop();
    if (task.thread.joinable()) task.thread.join();
  }
}

}  // namespace piso::plugins
