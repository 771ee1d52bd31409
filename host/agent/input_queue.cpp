#include "agent/input_queue.hpp"

#include <utility>

namespace piso {

template <typename Predicate>
Messages InputQueue::take_if(Predicate wanted) {
  Messages taken;
  for (auto item = items_.begin(); item != items_.end();) {
    if (wanted(*item)) {
      taken.push_back(std::move(item->message));
      item = items_.erase(item);
    } else {
      ++item;
    }
  }
  return taken;
}

void InputQueue::push(MessagePtr message, Delivery delivery) {
  const auto* user = message->as<UserMessage>();
  const bool from_plugin = user == nullptr || !user->plugin.empty();
  items_.push_back({std::move(message), delivery, from_plugin});
}

Messages InputQueue::take(Delivery delivery, QueueMode mode) {
  bool took_one = false;
  return take_if([&](const Item& item) {
    if (item.delivery != delivery) return false;
    if (item.from_plugin && delivery == Delivery::Steer) return true;
    return mode == QueueMode::All || !std::exchange(took_one, true);
  });
}

Messages InputQueue::take_plugin_steers() {
  return take_if([](const Item& item) { return item.from_plugin && item.delivery == Delivery::Steer; });
}

Messages InputQueue::take_plugin_messages() {
  return take_if([](const Item& item) { return item.from_plugin; });
}

WithdrawnTexts InputQueue::withdraw_user_messages() {
  WithdrawnTexts texts;
  for (const Item& item : items_) {
    if (item.from_plugin) continue;
    auto& list = item.delivery == Delivery::Steer ? texts.steering : texts.follow_up;
    list.push_back(marked_text_of(*item.message->as<UserMessage>()));
  }
  std::erase_if(items_, [](const Item& item) { return !item.from_plugin; });
  return texts;
}

void InputQueue::mark_left_behind() {
  for (Item& item : items_) item.is_left_behind = !item.from_plugin;
}

Messages InputQueue::take_left_behind() {
  return take_if([](const Item& item) { return item.is_left_behind; });
}

QueuedTexts InputQueue::texts() const {
  QueuedTexts texts;
  for (const Item& item : items_) {
    if (item.from_plugin) continue;
    auto& list = item.delivery == Delivery::Steer ? texts.steering : texts.follow_up;
    list.push_back(text_of(*item.message));
  }
  return texts;
}

}  // namespace piso
