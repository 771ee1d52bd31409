// Providers of models that plugins add, and their answers for the mock.
#include "config/provider_files.hpp"
#include "plugins/methods/methods.hpp"

namespace piso::plugins {
namespace {

Answer register_provider(const Call& call) {
  const std::string id = call.required("id");
  const std::string handler = call.text("handler");
  if (!call["definition"].is_object()) throw Error("definition must be an object");
  // A provider that answers by itself has no server and no key, which an entry of models.json must have.
  Json definition =
      handler.empty() ? Json::object() : Json{{"api", "plugin"}, {"baseUrl", "plugin:"}, {"apiKey", "none"}};
  definition.update(call["definition"]);
  check_provider_definition(id, definition);

  ModelRegistry& models = call.runtime.models().registry();
  call.add_registration({.kind = Registration::Kind::Provider,
                         .name = id,
                         .handler = handler,
                         .apply = [&models, id, definition] { models.add_provider(id, definition); },
                         .withdraw = [&models, id] { models.remove_provider(id); }});
  return {};
}

Answer unregister_provider(const Call& call) {
  const std::string id = call.required("id");
  if (!call.remove_registration(Registration::Kind::Provider, id)) throw Error("the plugin has no provider {}", id);
  return {};
}

Answer register_mock_responder(const Call& call) {
  call.add_registration({.kind = Registration::Kind::MockResponder, .handler = call.required("handler")});
  return {};
}

constexpr Method kProviderMethods[] = {
    {"register_provider", register_provider, "id definition handler"},
    {"unregister_provider", unregister_provider, "id"},
    {"register_mock_responder", register_mock_responder, "handler"},
};

}  // namespace

std::span<const Method> provider_methods() { return kProviderMethods; }

}  // namespace piso::plugins
