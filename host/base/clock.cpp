#include "base/clock.hpp"

#include <condition_variable>
#include <cstdio>
#include <mutex>

#include <fmt/core.h>

namespace piso {

std::int64_t now_ms() {
  return std::chrono::duration_cast<Millis>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::string iso_time(std::int64_t unix_ms) {
  using namespace std::chrono;
  const sys_time<Millis> time{Millis(unix_ms)};
  const year_month_day date(floor<days>(time));
  const hh_mm_ss clock(time - floor<days>(time));
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", int(date.year()), unsigned(date.month()),
                     unsigned(date.day()), clock.hours().count(), clock.minutes().count(), clock.seconds().count(),
                     clock.subseconds().count());
}

std::optional<std::int64_t> parse_iso_time(std::string_view text) {
  using namespace std::chrono;
  int y = 0;
  unsigned m = 0, d = 0, h = 0, min = 0, s = 0, ms = 0;
  if (std::sscanf(std::string(text).c_str(), "%4d-%2u-%2uT%2u:%2u:%2u.%3u", &y, &m, &d, &h, &min, &s, &ms) < 6) {
    return std::nullopt;
  }
  const year_month_day date{year(y), month(m), day(d)};
  if (!date.ok()) return std::nullopt;
  return (sys_days(date).time_since_epoch() + hours(h) + minutes(min) + seconds(s) + Millis(ms)).count();
}

bool sleep_for(Millis duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return !stop.stop_requested();
}

void wait_for_stop(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait(lock, stop, [] { return false; });
}

}  // namespace piso
