#pragma once

#include <string>

#include "support/files.hpp"

namespace sleeptime {

/// What starts a run.
enum class Occasion { ByHand, Trigger, AfterSession };

struct RunRequest {
  Occasion occasion = Occasion::ByHand;
  std::string instruction{};
  Path old_session{};               ///< Read this alone, from its beginning.
  bool prefers_flag_model = false;  ///< `--model` outranks the setting "model".
  bool retries_refused = false;

  bool is_automatic() const { return occasion != Occasion::ByHand; }
};

}  // namespace sleeptime
