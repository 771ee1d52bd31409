#pragma once

#include <memory>

#include "providers/providers.hpp"
#include "providers/wire_format.hpp"

namespace piso {

/// A model that answers over HTTP, in `format`.
std::unique_ptr<Model> make_remote_model(ModelInfo info, std::unique_ptr<WireFormat> format, ProviderOptions options);

}  // namespace piso
