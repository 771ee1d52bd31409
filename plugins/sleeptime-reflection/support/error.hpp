#pragma once

#include <utility>

#include <fmt/core.h>
#include <piso/json.hpp>

namespace sleeptime {

using piso::sdk::Json;

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw piso::sdk::Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace sleeptime
