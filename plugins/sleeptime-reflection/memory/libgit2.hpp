// libgit2, loaded at its first use, with owned handles and failures as exceptions.
#pragma once

#include <memory>

#include <git2.h>

#include "support/lazy_library.hpp"

/// `GIT(commit_lookup)` is `git_commit_lookup`.
#define GIT(name) LAZY_FUNCTION(::sleeptime::libgit2, git_##name)

namespace sleeptime {

inline void* libgit2() {
  static void* const library = [] {
    void* handle = open_library(LIBGIT2_SONAME);
    reinterpret_cast<decltype(&git_libgit2_init)>(find_symbol(handle, "git_libgit2_init"))();
    const auto set_option = reinterpret_cast<decltype(&git_libgit2_opts)>(find_symbol(handle, "git_libgit2_opts"));
    set_option(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    for (const auto level : {GIT_CONFIG_LEVEL_SYSTEM, GIT_CONFIG_LEVEL_XDG, GIT_CONFIG_LEVEL_GLOBAL}) {
      set_option(GIT_OPT_SET_SEARCH_PATH, level, "");
    }
    return handle;
  }();
  return library;
}

inline void check_git(int code) {
  if (code >= 0) return;
  const git_error* error = GIT(error_last)();
  fail("git: {}", error != nullptr ? error->message : "it failed");
}

template <typename Object>
using GitHandle = std::unique_ptr<Object, void (*)(Object*)>;

/// Calls a function whose first parameter takes the object that it makes.
template <typename Object, typename Make, typename... Arguments>
GitHandle<Object> make_git(void (*release)(Object*), Make make, Arguments... arguments) {
  Object* object = nullptr;
  check_git(make(&object, arguments...));
  return {object, release};
}

}  // namespace sleeptime
