#pragma once

#include <optional>
#include <stop_token>

#include "providers/http/http_client.hpp"
#include "providers/reply/reply_reader.hpp"

namespace piso {

/// Pulls the response to a request that has been posted, and watches that it makes progress. Keep-alives are none.
class Download {
 public:
  /// An `idle_timeout` of 0 is no limit.
  Download(HttpClient& http, const ReplyBuilder& reply, const StreamObserver& observer, Millis idle_timeout);

  /// No value if `stop` was requested first. Throws a ProviderFailure unless the reply is whole.
  std::optional<Ending> run(ReplyReader& reader, const std::stop_token& stop);

 private:
  void take(std::string_view bytes, ReplyReader& reader);
  std::string_view receive(std::size_t progress, const std::stop_token& stop);
  bool refused() const { return http_.status() >= 300; }
  Millis first_notice() const;

  HttpClient& http_;
  const ReplyBuilder& reply_;
  const StreamObserver& observer_;
  Millis idle_timeout_;
  bool announced_ = false;
  std::string refusal_;  ///< The body of a response that is not 2xx.
  std::size_t progress_ = 0;
  SteadyClock::time_point last_progress_ = SteadyClock::now();
  Millis next_notice_ = first_notice();
};

}  // namespace piso
