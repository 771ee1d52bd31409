// A small JSON Schema checker, for config files and tool arguments.
#pragma once

#include <string>
#include <vector>

#include "base/json_fwd.hpp"

namespace piso {

struct SchemaFault {
  std::string path;     ///< `compaction.reserveTokens`, `edits[0].oldText`; empty for the whole document.
  std::string problem;  ///< `must be an integer, not a string`

  std::string describe() const;
};

/// Empty if `value` conforms. Keywords that the checker does not know, `pattern` among them, constrain nothing.
std::vector<SchemaFault> check_schema(const Json& schema, const Json& value);

/// The keys that the schema does not know but that are nearly ones it does.
std::vector<SchemaFault> misspelt_keys(const Json& schema, const Json& value);

/// Mends what models commonly get wrong: `"3"` for 3, `"true"` for true, null for an absent optional field, and an
/// array or object sent as a JSON string.
void coerce_to_schema(const Json& schema, Json& value);

}  // namespace piso
