#pragma once

#include <deque>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "core/events.hpp"

namespace piso {

struct QueuedTexts {
  std::vector<std::string> steering;
  std::vector<std::string> follow_up;
};

/// The user's messages that were taken out of the queue, for the editor.
struct WithdrawnTexts {
  std::vector<MarkedText> steering;
  std::vector<MarkedText> follow_up;
};

/// Messages that wait to join a run, oldest first. Not thread-safe.
class InputQueue {
 public:
  void push(MessagePtr message, Delivery delivery);

  /// Takes one or all of the messages with this delivery, as `mode` says. Plugins' steers are always all taken.
  Messages take(Delivery delivery, QueueMode mode);
  Messages take_plugin_steers();
  Messages take_plugin_messages();
  WithdrawnTexts withdraw_user_messages();
  /// Marks the user's messages that are waiting now, for take_left_behind().
  void mark_left_behind();
  Messages take_left_behind();

  bool empty() const { return items_.empty(); }
  /// Returns the texts of the user's messages, without those of plugins.
  QueuedTexts texts() const;

 private:
  struct Item {
    MessagePtr message;
    Delivery delivery;
    bool from_plugin;
    bool is_left_behind = false;
  };

  template <typename Predicate>
  Messages take_if(Predicate wanted);

  std::deque<Item> items_;
};

}  // namespace piso
