#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/events.hpp"

namespace piso {

struct Prompt {
  MarkedText text;
  std::vector<Image> images;
  InputSource source = InputSource::Interactive;
  std::optional<Delivery> delivery;  ///< Without it, a prompt is refused while a run is active.
  std::string plugin;                ///< The sender, if the source is Extension.
  /// If set, it sees the text as plugins and templates have left it, and may refuse it by throwing.
  std::function<void(std::string_view)> check{};
};

/// What became of a prompt. A failed command has been reported already, so RPC calls it "handled", as pi does.
enum class Disposition { Started, Queued, Handled, CommandFailed };
inline constexpr auto kDispositionNames = enum_names<Disposition>({{Disposition::Started, "started"},
                                                                   {Disposition::Queued, "queued"},
                                                                   {Disposition::Handled, "handled"},
                                                                   {Disposition::CommandFailed, "handled"}});

/// When a plugin's custom message joins the conversation.
struct CustomDelivery {
  Delivery during_run = Delivery::Steer;
  bool trigger_turn = false;  ///< When idle: start a run, rather than only store it.
  bool next_prompt = false;   ///< Wait for the user's next prompt instead.
};

}  // namespace piso
