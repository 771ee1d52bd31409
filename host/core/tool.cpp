#include "core/tool.hpp"

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/json_schema.hpp"
#include "base/text.hpp"

namespace piso {

Json checked_arguments(const Tool& tool, Json arguments) {
  tool.normalize(arguments);
  const Json schema = from_raw(tool.spec().parameters);
  coerce_to_schema(schema, arguments);
  std::vector<std::string> faults;
  for (const SchemaFault& fault : check_schema(schema, arguments)) faults.push_back(fault.describe());
  if (!faults.empty()) throw Error("{} was not run: {}.", tool.spec().name, join(faults, "; "));
  return arguments;
}

}  // namespace piso
