#pragma once

#include "base/cancellation.hpp"
#include "frontends/rpc/call.hpp"
#include "runtime/runtime.hpp"

namespace piso::rpc {

/// pi's RPC commands. Several may run at once, each on its own thread.
class Commands {
 public:
  explicit Commands(Runtime& runtime) : runtime_(runtime) {}

  /// Blocks, and answers the call however it ends.
  void run(Call& call);
  /// Cuts short the shell commands and the plugins' commands, those that are yet to start too.
  void stop_for_good();

 private:
  void dispatch(Call& call);
  void prompt(Call& call);
  void enqueue(Call& call, Delivery delivery);
  void abort();
  void bash(Call& call);

  Runtime& runtime_;
  RenewedStop input_stop_;
  RenewedStop shell_stop_;
};

}  // namespace piso::rpc
