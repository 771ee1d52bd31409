#pragma once

#include "base/mutex.hpp"
#include "plugins/registry.hpp"

namespace piso::plugins {

/// Keeps what lies outside the registry, such as providers and statuses, in step with the registrations that count. So
/// an instance that is loading or retiring changes nothing there, and one that is replaced leaves nothing behind.
/// Thread-safe.
class Effects {
 public:
  explicit Effects(const Registry& registry) : registry_(registry) {}

  /// Applies what is new, and withdraws what is gone.
  void update();
  /// Applies all of them once more, for a Ui that has just taken over.
  void apply_all_again();

 private:
  const Registry& registry_;
  Mutex mutex_;
  Registrations applied_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso::plugins
