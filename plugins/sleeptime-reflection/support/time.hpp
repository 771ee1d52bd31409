// Times are Unix milliseconds, as in a session's messages.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <string>

#include <fmt/core.h>

namespace sleeptime {

inline std::int64_t now_ms() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

inline std::string format_time(std::int64_t ms, const char* pattern, std::tm* (*split)(const std::time_t*, std::tm*)) {
  const std::time_t seconds = ms / 1000;
  std::tm parts{};
  split(&seconds, &parts);
  std::array<char, 40> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &parts)};
}

inline std::string iso_time(std::int64_t ms) {
  return fmt::format("{}.{:03}Z", format_time(ms, "%FT%T", gmtime_r), ms % 1000);
}
/// It is 0 if the text is no such time.
inline std::int64_t parse_iso_time(const std::string& text) {
  std::tm parts{};
  const char* const milliseconds = strptime(text.c_str(), "%FT%T.", &parts);
  return milliseconds == nullptr ? 0 : timegm(&parts) * 1000 + std::strtol(milliseconds, nullptr, 10);
}
inline std::string local_date(std::int64_t ms) { return format_time(ms, "%F", localtime_r); }
inline std::string local_time(std::int64_t ms) { return format_time(ms, "%F %R", localtime_r); }

}  // namespace sleeptime
