#include "providers/reply/download.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace piso {
namespace {

constexpr std::size_t kMaxRefusalBytes = 64 << 10;
constexpr int kTimeoutsOfKeepAlives = 12;
constexpr Millis kFirstNotice{10'000};
constexpr Millis kNoticeInterval{60'000};

double in_seconds(Millis duration) { return std::chrono::duration<double>(duration).count(); }

}  // namespace

Download::Download(HttpClient& http, const ReplyBuilder& reply, const StreamObserver& observer,
                   const ProviderOptions& options, bool& is_known_slow)
    : http_(http),
      reply_(reply),
      observer_(observer),
      options_(options),
      is_known_slow_(is_known_slow),
      idle_timeout_(options.idle_timeout > Millis(0) ? options.idle_timeout : Millis::max()) {}

std::optional<Ending> Download::run(ReplyReader& reader, const std::stop_token& stop) {
  while (!http_.finished() && !reader.done() && refusal_.size() < kMaxRefusalBytes) {
    if (stop.stop_requested()) return std::nullopt;
    std::string_view bytes;
    try {
      bytes = receive(http_.bytes_sent() + (announced_ ? 1 : 0) + reply_.size() + reader.document_size(), stop);
    } catch (const ProviderFailure&) {
      if (refused()) break;
      const auto ending = reader.salvage();
      if (!ending) throw;
      http_.cancel();
      return ending;
    }
    take(bytes, reader);
  }
  if (refused()) throw failure_from_response(http_.status(), http_.headers(), refusal_);
  const auto type = http_.headers().find("content-type");
  return reader.finish(type != http_.headers().end() ? type->second : std::string());
}

void Download::take(std::string_view bytes, ReplyReader& reader) {
  if (http_.status() == 0) return;
  if (!std::exchange(announced_, true)) {
    const auto waited = std::chrono::duration_cast<Millis>(SteadyClock::now() - start_);
    if (options_.debug) options_.debug(fmt::format("HTTP {} after {} ms", http_.status(), waited.count()));
    if (observer_.on_response) observer_.on_response(http_.status(), http_.headers());
  }
  if (!bytes.empty()) last_byte_ = SteadyClock::now();
  if (refused()) {
    refusal_ += bytes.substr(0, kMaxRefusalBytes);
  } else {
    reader.feed(bytes);
  }
}

std::string_view Download::receive(std::size_t progress, const std::stop_token& stop) {
  const auto now = SteadyClock::now();
  if (std::exchange(progress_, progress) != progress) {
    last_progress_ = last_byte_ = now;
    next_notice_ = first_notice();
  }
  const auto idle = std::chrono::duration_cast<Millis>(now - last_progress_);
  const auto silence = std::chrono::duration_cast<Millis>(now - last_byte_);
  if (idle / kTimeoutsOfKeepAlives >= idle_timeout_) {
    // Another attempt would take as long, and is likely to be billed.
    throw ProviderFailure(Remedy::None, fmt::format("the server sent only keep-alives for {:g} s (the setting "
                                                    "httpIdleTimeoutMs allows longer)",
                                                    in_seconds(idle_timeout_ * kTimeoutsOfKeepAlives)));
  }
  if (silence >= idle_timeout_) {
    throw ProviderFailure(Remedy::Retry, fmt::format("timed out after {:g} s without progress (the setting "
                                                     "httpIdleTimeoutMs allows longer)",
                                                     in_seconds(idle_timeout_)));
  }
  if (idle >= next_notice_) {
    if (observer_.on_notice) {
      observer_.on_notice(fmt::format("Still waiting for the model after {:g} s of silence", in_seconds(next_notice_)));
      is_known_slow_ = true;
    }
    next_notice_ = idle / kNoticeInterval * kNoticeInterval + kNoticeInterval;
  }
  return http_.receive(std::min(next_notice_ - idle, idle_timeout_ - silence), stop);
}

Millis Download::first_notice() const {
  return is_known_slow_ ? kNoticeInterval : std::min(kFirstNotice, idle_timeout_ / 2);
}

}  // namespace piso
