#include "plugins/registry.hpp"

#include "host/plugins/plugin_rig.hpp"
#include "plugins/effects.hpp"
#include "support/catch.hpp"

namespace piso::plugins::test {
namespace {

struct RegistryRig : PluginRig {
  void offer(const PluginPtr& by, const std::string& name, const std::string& value) {
    registry.add({.kind = Registration::Kind::Provider,
                  .name = name,
                  .plugin = by,
                  .apply = [this, name, value] { outside[name] = value; },
                  .withdraw = [this, name] { outside.erase(name); }});
    effects.update();
  }

  void make_active(std::vector<PluginPtr> plugins) {
    registry.activate(std::move(plugins));
    effects.update();
  }

  using Outside = std::map<std::string, std::string>;

  PluginPtr other = make_plugin(std::make_shared<FakeCode>());
  Registry registry;
  Effects effects{registry};
  Outside outside;
};

TEST_CASE_METHOD(RegistryRig, "only what an active instance has registered has an effect") {
  offer(plugin, "kept", "old");
  offer(plugin, "dropped", "old");
  CHECK(outside.empty());
  make_active({plugin});

  offer(other, "kept", "new");
  CHECK(outside == Outside{{"kept", "old"}, {"dropped", "old"}});
  make_active({other});
  offer(plugin, "late", "old");
  CHECK(outside == Outside{{"kept", "new"}});
}

TEST_CASE_METHOD(RegistryRig, "what a later plugin overrode comes back when that one goes") {
  offer(plugin, "name", "first");
  offer(other, "name", "second");
  make_active({plugin, other});
  CHECK(outside == Outside{{"name", "second"}});
  CHECK(registry.take_conflicts().size() == 1);
  make_active({plugin});
  CHECK(outside == Outside{{"name", "first"}});
}

}  // namespace
}  // namespace piso::plugins::test
