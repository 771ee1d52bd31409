#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/mutex.hpp"
#include "core/model_info.hpp"

namespace piso {

/// What servers have refused since piso started, so that a refusal is paid for once. Thread-safe. Nothing is stored,
/// because a server may have learned the feature by the next start.
class Refusals {
 public:
  /// `what` is any name that the caller uses for the same thing each time.
  void add(const ModelInfo& model, std::string_view what) {
    const Lock lock(mutex_);
    refused_.insert(key(model, what));
  }

  bool has(const ModelInfo& model, std::string_view what) const {
    const Lock lock(mutex_);
    return refused_.contains(key(model, what));
  }

 private:
  static std::string key(const ModelInfo& model, std::string_view what) {
    return (model.reference() + '\n' + model.base_url + '\n').append(what);
  }

  mutable Mutex mutex_;
  std::set<std::string> refused_ PISO_GUARDED_BY(mutex_);
};

}  // namespace piso
