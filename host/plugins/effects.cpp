#include "plugins/effects.hpp"

#include <algorithm>
#include <utility>

namespace piso::plugins {

void Effects::update() {
  const Lock lock(mutex_);
  const Registrations before = std::exchange(applied_, registry_.with_effects());
  for (const RegistrationPtr& old : before) {
    const auto succeeds = [&](const RegistrationPtr& next) {
      return next->kind == old->kind && next->name == old->name;
    };
    if (std::ranges::none_of(applied_, succeeds)) old->withdraw();
  }
  for (const RegistrationPtr& entry : applied_) {
    if (std::ranges::count(before, entry) == 0) entry->apply();
  }
}

void Effects::apply_all_again() {
  const Lock lock(mutex_);
  for (const RegistrationPtr& entry : applied_) entry->apply();
}

}  // namespace piso::plugins
