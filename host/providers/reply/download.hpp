#pragma once

#include <optional>
#include <stop_token>

#include "providers/http/http_client.hpp"
#include "providers/providers.hpp"
#include "providers/reply/reply_reader.hpp"

namespace piso {

/// Pulls the response to a request that has been posted, and watches the clock. Any byte shows that the server is
/// alive, but keep-alives alone, which a model that thinks may send for many minutes, have a much longer limit of their
/// own.
class Download {
 public:
  /// `is_known_slow` is set once the user has been told of a silence. From then on only a long one is worth a notice.
  Download(HttpClient& http, const ReplyBuilder& reply, const StreamObserver& observer, const ProviderOptions& options,
           bool& is_known_slow);

  /// Returns no value if `stop` came first. Throws a ProviderFailure unless the reply is whole.
  std::optional<Ending> run(ReplyReader& reader, const std::stop_token& stop);

 private:
  void take(std::string_view bytes, ReplyReader& reader);
  std::string_view receive(std::size_t progress, const std::stop_token& stop);
  bool refused() const { return http_.status() >= 300; }
  Millis first_notice() const;

  HttpClient& http_;
  const ReplyBuilder& reply_;
  const StreamObserver& observer_;
  const ProviderOptions& options_;
  bool& is_known_slow_;
  Millis idle_timeout_;
  bool announced_ = false;
  std::string refusal_;  ///< The body of a response that is not 2xx.
  std::size_t progress_ = 0;
  SteadyClock::time_point last_progress_ = SteadyClock::now();
  SteadyClock::time_point last_byte_ = last_progress_;
  const SteadyClock::time_point start_ = last_progress_;
  Millis next_notice_ = first_notice();
};

}  // namespace piso
