#include "frontends/terminal/errands.hpp"

#include "frontends/terminal/scene.hpp"

namespace piso::terminal {

void Errands::add(Errand errand) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back(std::move(errand));
  if (is_at_work_) show_waiting();
  queue_.post([this] { run_next(); });
}

std::vector<MarkedText> Errands::withdraw() {
  const std::lock_guard lock(mutex_);
  std::vector<MarkedText> texts;
  for (const Errand& errand : waiting_) {
    if (!errand.typed.empty()) texts.push_back(errand.typed);
  }
  std::erase_if(waiting_, [](const Errand& errand) { return !errand.typed.empty(); });
  show_waiting();
  return texts;
}

void Errands::stop_current() {
  std::unique_lock lock(mutex_);
  std::stop_source current = current_;
  lock.unlock();
  current.request_stop();
}

void Errands::run_next() {
  std::unique_lock lock(mutex_);
  if (waiting_.empty()) return;
  const Errand errand = std::move(waiting_.front());
  waiting_.pop_front();
  is_at_work_ = true;
  current_ = {};
  const std::stop_token stop = current_.get_token();
  show_waiting();
  lock.unlock();

  const auto announce = [&](const std::string& label) {
    ui_.post([label](Scene& scene) { scene.activity.set_errand(label, SteadyClock::now()); });
  };
  announce(errand.label);
  try {
    errand.run(stop);
  } catch (const std::exception& error) {
    ui_.notify(error.what(), Severity::Error);
  }
  announce("");
  lock.lock();
  is_at_work_ = false;
}

void Errands::show_waiting() {
  std::vector<std::string> texts;
  for (const Errand& errand : waiting_) {
    if (!errand.typed.empty()) texts.push_back(errand.typed.str());
  }
  ui_.post([texts](Scene& scene) { scene.waiting = texts; });
}

}  // namespace piso::terminal
