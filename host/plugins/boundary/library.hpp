#pragma once

#include <piso/abi.h>

#include "base/files.hpp"
#include "plugins/boundary/endpoint.hpp"

namespace piso::plugins {

/// A plugin in this process, which may be piso or a helper. Its code is never unloaded: a thread may still be in it.
class Library final : public Endpoint {
 public:
  /// A private copy survives a write to the file, and is never taken for an earlier build of the same name.
  enum class Loading { InPlace, PrivateCopy };

  /// `caller` takes the calls that are part of no invocation.
  Library(Path file, Loading loading, Caller caller);
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  ~Library() override;

  Manifest open() override;
  Reply invoke(std::uint64_t id, std::string_view handler, std::string_view input, const Caller& caller) override;
  void cancel(std::uint64_t id) override;

  /// The file of the plugin whose handler this thread is in, or null. Safe in a signal handler.
  static const char* running_here();

 private:
  /// The handler that a thread is in. By this, call() tells a handler's calls from those of other threads.
  struct Frame {
    const Library* library = nullptr;
    const Caller* caller = nullptr;
  };

  static Frame& current_frame();
  static piso_status call(void* context, piso_text method, piso_text parameters, piso_sink result);

  Path file_;
  Loading loading_;
  Caller caller_;
  const piso_host host_{sizeof(piso_host), this, call};
  const piso_plugin* plugin_ = nullptr;
  void* instance_ = nullptr;
};

}  // namespace piso::plugins
