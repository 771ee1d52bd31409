#pragma once

#include <stop_token>
#include <string>

#include "base/json.hpp"
#include "providers/http/http_client.hpp"

namespace piso {

struct JsonResponse {
  int status = 0;
  Json body;  ///< Null if it is not JSON.

  bool succeeded() const { return status / 100 == 2; }
};

/// One small exchange, which follows no redirect and takes at most 15 s. Throws an Error if no whole response comes.
JsonResponse fetch_json(HttpRequest request, const std::string& proxy, const std::stop_token& stop);

}  // namespace piso
