// Why a request failed, and what may help. known_errors.cpp has the many ways in which servers word it.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/model.hpp"
#include "providers/known_errors.hpp"

namespace piso {

/// Thrown within this layer only: Model::complete turns it into a reply.
struct ProviderFailure : std::runtime_error {
  ProviderFailure(Remedy what_helps, const std::string& message) : std::runtime_error(message), remedy(what_helps) {}

  Remedy remedy;
  int status = 0;  ///< Of HTTP, if the server refused the request.
  std::optional<Millis> retry_after;
  std::set<Feature> refused;
  std::set<Cause> causes;
  std::string body;  ///< All that the server said.

  bool has(Cause cause) const { return causes.contains(cause); }
};

/// For a response whose status is not 2xx. The names of `headers` are in lower case.
ProviderFailure failure_from_response(int status, const std::map<std::string, std::string>& headers,
                                      std::string_view body);

/// For an error that arrives inside a 200.
ProviderFailure failure_from_event(std::string_view json);

}  // namespace piso
