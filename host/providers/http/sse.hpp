#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace piso {

/// The most that one event, or a reply that is not streamed, may hold.
inline constexpr std::size_t kMaxEventBytes = 32 << 20;

/// The views are valid only during the call that delivers it.
struct SseEvent {
  std::string_view name;
  std::string_view data;
};

/// Splits a stream of server-sent events, wherever its reads happen to end. Comments and events without data, which
/// servers send as keep-alives, are dropped.
class SseSplitter {
 public:
  explicit SseSplitter(std::function<void(const SseEvent&)> deliver) : deliver_(std::move(deliver)) {}

  /// Throws a ProviderFailure at an event above kMaxEventBytes.
  void feed(std::string_view bytes);
  /// Delivers a last event that lacks its blank line.
  void finish() { feed("\n\n\n"); }

 private:
  void read_line(std::string_view line);
  void hold(std::string& buffer, std::string_view bytes) const;

  std::function<void(const SseEvent&)> deliver_;
  std::string partial_line_;
  std::string name_;
  std::string data_;  ///< Each line with a line feed after it.
  bool after_carriage_return_ = false;
};

}  // namespace piso
