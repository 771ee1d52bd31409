#pragma once

#include <mutex>
#include <stop_token>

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
  /// Stops the work of one kind that is under way, and none that comes later.
  class Brake {
   public:
    std::stop_token token();
    void pull(bool for_good = false);

   private:
    std::mutex mutex_;
    std::stop_source source_;
  };

  void dispatch(Call& call);
  void prompt(Call& call);
  void enqueue(Call& call, Delivery delivery);
  void abort();
  void bash(Call& call);

  Runtime& runtime_;
  Brake input_;
  Brake shell_;
};

}  // namespace piso::rpc
