#include "frontends/rpc/call.hpp"

#include <utility>

#include "base/error.hpp"

namespace piso::rpc {

bool Call::flag(std::string_view key) const {
  if (!(*this)[key].is_boolean()) throw Error("\"{}\" must be true or false", key);
  return bool_field(command_, key);
}

void Call::succeed() { succeed_with_raw({}); }

void Call::succeed(const Json& data) { succeed_with_raw(dump_json(data)); }

void Call::succeed_with_raw(std::string_view data) { respond({{"command", type()}, {"success", true}}, data); }

void Call::fail(std::string_view error) { respond({{"command", type()}, {"success", false}, {"error", error}}); }

void Call::report(std::string_view type, const Json& fields) { out_.write(record(type, fields)); }

void Call::respond(const Json& outcome, std::string_view data) {
  if (std::exchange(answered_, true)) return;
  std::string line = dump_json(record("response", outcome));
  if (!data.empty()) {
    line.pop_back();
    line.append(R"(,"data":)").append(data).push_back('}');
  }
  out_.write_line(line);
}

Json Call::record(std::string_view type, const Json& fields) const {
  Json record;
  if (const Json& id = (*this)["id"]; !id.is_null()) record["id"] = id;
  record["type"] = type;
  record.update(fields);
  return record;
}

}  // namespace piso::rpc
