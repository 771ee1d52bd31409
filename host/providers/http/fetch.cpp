#include "providers/http/fetch.hpp"

#include <utility>

#include "base/error.hpp"
#include "base/install_tree.hpp"
#include "providers/failure.hpp"
#include "providers/http/url.hpp"

namespace piso {

JsonResponse fetch_json(HttpRequest request, const std::string& proxy, const std::stop_token& stop) {
  constexpr std::chrono::seconds kTimeout(15);
  constexpr std::size_t kMaxBodyBytes = 16 << 20;
  const std::string server = origin_of(request.url);
  request.follows_redirects = false;
  request.headers.insert({{"accept", "application/json"}, {"user-agent", fmt::format("piso/{}", version())}});

  HttpClient client(proxy);
  std::string body;
  try {
    client.post(std::move(request));
    for (const auto deadline = SteadyClock::now() + kTimeout; !client.finished();) {
      if (stop.stop_requested()) throw Error("the request to {} was stopped", server);
      if (SteadyClock::now() > deadline) throw Error("{} did not answer within {} s", server, kTimeout.count());
      body += client.receive(Millis(250), stop);
      if (body.size() > kMaxBodyBytes) throw Error("the answer of {} is above {} MiB", server, kMaxBodyBytes >> 20);
    }
  } catch (const ProviderFailure& failure) {
    throw Error("{}", failure.what());
  }
  try {
    return {client.status(), parse_json(body)};
  } catch (const Error&) {
    return {client.status()};
  }
}

}  // namespace piso
