#pragma once

#include <string>
#include <vector>

namespace piso {

/// What NODE_EXTRA_CA_CERTS, SSL_CERT_FILE and CURL_CA_BUNDLE add to the system's certificate authorities.
struct NamedCertificates {
  std::string pem;
  std::vector<std::string> faults;  ///< A line for each file that is passed over.
};

NamedCertificates named_certificates();

}  // namespace piso
