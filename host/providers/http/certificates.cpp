#include "providers/http/certificates.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace piso {

NamedCertificates named_certificates() {
  constexpr std::size_t kMaxBundleBytes = 16 << 20;
  NamedCertificates certificates;
  for (const char* variable : {"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {
    const std::string file = environment_variable(variable);
    if (file.empty()) continue;
    try {
      const std::string text = read_file(file, kMaxBundleBytes);
      if (!contains(text, "CERTIFICATE-----")) throw Error("{} holds no certificate in PEM form", file);
      certificates.pem.append(without_bom(text)).push_back('\n');
    } catch (const Error& error) {
      certificates.faults.push_back(fmt::format("{} is ignored: {}", variable, error.what()));
    }
  }
  return certificates;
}

}  // namespace piso
