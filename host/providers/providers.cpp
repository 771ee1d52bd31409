#include "providers/providers.hpp"

#include <utility>

#include "base/error.hpp"
#include "providers/http/libcurl.hpp"
#include "providers/mock_model.hpp"
#include "providers/remote_model.hpp"

namespace piso {

std::jthread warm_up(std::string_view base_url) {
  if (!base_url.starts_with("http")) return {};
  return std::jthread([uses_tls = base_url.starts_with("https")] {
    const std::jthread tls = uses_tls ? warm_up_tls() : std::jthread();
    try {
      libcurl();
    } catch (const Error&) {
      // The first request tries again, and tells.
    }
  });
}

std::unique_ptr<Model> make_model(ModelInfo info, ProviderOptions options) {
  if (info.api == "mock") return make_mock_model(std::move(info), std::move(options));
  return make_remote_model(std::move(info), std::move(options));
}

}  // namespace piso
