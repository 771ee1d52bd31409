// Asking a model to summarise a conversation, in a conversation of its own that has no tools.
#pragma once

#include <stop_token>
#include <string>

#include "config/settings.hpp"
#include "core/model.hpp"

namespace piso {

struct SummaryTask {
  enum class Purpose { Compaction, AbandonedBranch };

  Purpose purpose;
  Messages messages;
  std::string earlier_summary;  ///< Of what came before the messages.
  std::string focus;            ///< The user's wish for this summary.
};

struct Summary {
  std::string text;
  Usage usage;
};

/// What does not fit the model's window is read in several rounds. Throws an Error if the model fails or is stopped.
Summary summarize(Model& model, const SummaryTask& task, const RetrySettings& retry, const std::stop_token& stop);

}  // namespace piso
