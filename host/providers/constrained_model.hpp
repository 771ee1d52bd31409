#pragma once

#include <memory>

#include "config/refusals.hpp"
#include "core/model.hpp"

namespace piso {

/// Wraps `model` so that a request's schema, forced tool, temperature and small output limit work with any server.
///
/// What a server refuses by name is asked for in another way, which `refusals` then keeps for later requests. A reply
/// that succeeds meets the request: under a schema its text is a JSON value and nothing else, and under a forced tool
/// it calls that tool. `refusals` must outlive the result.
std::shared_ptr<Model> make_constrained_model(std::shared_ptr<Model> model, Refusals& refusals);

}  // namespace piso
