// What a header needs to speak of JSON. Source files that look inside it include json.hpp.
#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace piso {

/// Keys keep their order: a request must repeat its predecessor byte for byte, and users' files keep their layout.
using Json = nlohmann::ordered_json;

/// JSON that piso only carries, such as a tool's schema or a plugin's details: valid compact text, or empty if absent.
struct RawJson {
  std::string text;

  bool empty() const { return text.empty(); }
  bool operator==(const RawJson&) const = default;
};

}  // namespace piso
