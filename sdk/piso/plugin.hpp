// The C++ SDK. A plugin is a class whose constructor takes the host and registers what it offers:
//
//   struct Hello {
//     explicit Hello(piso::sdk::Host host) {
//       host.commands().add("hello", "Say hello", [host](auto&) { host.ui().notify("Hello!"); });
//     }
//   };
//   PISO_PLUGIN(Hello, "1.0.0", "Says hello")
#ifndef PISO_PLUGIN_HPP
#define PISO_PLUGIN_HPP

#include <cstdint>
#include <memory>
#include <new>

#include "piso/abi.h"
#include "piso/host.hpp"

namespace piso::sdk::detail {

template <typename Plugin>
class Instance {
 public:
  static constexpr piso_plugin entry(const char* version, const char* description) {
    return {sizeof(piso_plugin), PISO_ABI_MAJOR, version, description, create, invoke, cancel, destroy};
  }

 private:
  explicit Instance(const piso_host& host) : connection_(host) {}

  static void* create(const piso_host* host) { return new (std::nothrow) Instance(*host); }
  static void destroy(void* self) { delete static_cast<Instance*>(self); }
  static void cancel(void* self, std::uint64_t id) { static_cast<Instance*>(self)->connection_.cancel(id); }

  static piso_status invoke(void* self, std::uint64_t id, piso_text handler, piso_text input, piso_sink result) {
    Instance& instance = *static_cast<Instance*>(self);
    return reply_with(result, [&] {
      if (from_abi(handler) != "init") return instance.connection_.invoke(id, from_abi(handler), from_abi(input));
      instance.plugin_ = std::make_unique<Plugin>(Host(instance.connection_));
      return Json();
    });
  }

  Connection connection_;
  std::unique_ptr<Plugin> plugin_;
};

}  // namespace piso::sdk::detail

/// Exports `Class` as the plugin of this shared object. Use it once, outside any namespace.
#define PISO_PLUGIN(Class, version, description)             \
  extern "C" constinit const piso_plugin piso_plugin_entry = \
      ::piso::sdk::detail::Instance<Class>::entry(version, description);

#endif
