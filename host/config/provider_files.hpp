// Where providers come from: the catalog, OPENAI_BASE_URL, models.json and plugins.
#pragma once

#include <string>
#include <vector>

#include "base/warn.hpp"
#include "config/provider.hpp"

namespace piso {

/// The built-in providers first, in order of preference. A provider whose entry is wrong has a `fault`.
std::vector<Provider> load_providers(const std::shared_ptr<Catalog>& catalog, const Path& models_file,
                                     const Warn& warn);

/// Throws an Error that names the key unless `definition` would do as an entry of models.json.
void check_provider_definition(const std::string& id, const Json& definition);

/// Adds the provider if it is not there.
Provider& provider_named(std::vector<Provider>& providers, const std::string& id);

}  // namespace piso
