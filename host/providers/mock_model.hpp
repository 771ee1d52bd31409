#pragma once

#include <memory>

#include "providers/providers.hpp"

namespace piso {

/// The offline mock. A plugin may answer for it; else it plays the script that its id names, if that is not `mock`;
/// else it echoes. Throws an Error if the script cannot be read.
std::unique_ptr<Model> make_mock_model(ModelInfo info, ProviderOptions options);

}  // namespace piso
