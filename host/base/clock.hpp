#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

namespace piso {

using Millis = std::chrono::milliseconds;
using SteadyClock = std::chrono::steady_clock;

/// Unix time in milliseconds, the unit of every timestamp in a message.
std::int64_t now_ms();

/// `2026-01-31T08:00:00.000Z`, the form of every timestamp in a session entry.
std::string iso_time(std::int64_t unix_ms);
std::optional<std::int64_t> parse_iso_time(std::string_view text);

/// Returns false if `stop` cut the wait short.
bool sleep_for(Millis duration, const std::stop_token& stop);
void wait_for_stop(const std::stop_token& stop);

}  // namespace piso
