// Where a model is served and in which format, for the providers at which that takes more than a baseUrl.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/process.hpp"
#include "core/model_info.hpp"

namespace piso {

/// Whether the server of `url` is `domain` or below it. This needs no libcurl, so a start does not wait for that.
bool is_in_domain(std::string_view url, std::string_view domain);

/// The names of the `{VARIABLE}` parts of an address.
std::vector<std::string> variables_in(std::string_view url);

/// Google serves its own format and chat completions, and a proxy may serve either. If `definition` has an address
/// but no format, this gives it the likelier one, with the other as its fallback.
void guess_gemini_format(Json& definition);

/// Completes a model whose definitions have all been applied. `variables` come before the process's own.
void complete_endpoint(ModelInfo& model, const Environment& variables);

}  // namespace piso
