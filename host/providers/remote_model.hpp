#pragma once

#include <memory>

#include "providers/providers.hpp"

namespace piso {

/// A model that answers over HTTP. Throws an Error if piso does not speak its `api`.
std::unique_ptr<Model> make_remote_model(ModelInfo info, ProviderOptions options);

}  // namespace piso
