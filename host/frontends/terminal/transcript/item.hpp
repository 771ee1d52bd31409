#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "core/ui.hpp"
#include "frontends/terminal/text/line.hpp"

namespace piso::terminal {

struct Look {
  int width = 80;
  bool expanded = false;  ///< As the pager shows it: whole, with nothing folded or hidden.
};

/// A part of the transcript, such as a prompt or a tool call.
class Item {
 public:
  virtual ~Item() = default;

  /// Takes the rows at its top that can no longer change. From then on, only an expanded rows() has them.
  virtual Lines take_settled(Look) { return {}; }
  virtual Lines rows(Look look) const = 0;
  virtual bool is_finished() const { return true; }
  virtual bool is_prompt() const { return false; }
};

using ItemPtr = std::shared_ptr<Item>;
using Drawing = std::function<Lines(Look)>;

/// What a plugin's renderer makes of something, once it has answered.
struct Rendition {
  bool is_awaited = true;
  std::optional<StyledLines> folded;
  std::optional<StyledLines> expanded;

  const std::optional<StyledLines>& lines(Look look) const { return look.expanded ? expanded : folded; }
};

/// Null where no plugin has a renderer.
using RenditionPtr = std::shared_ptr<Rendition>;

}  // namespace piso::terminal
