// libgit2, loaded at its first use, with owned handles and failures as exceptions.
#pragma once

#include <cerrno>
#include <cstring>
#include <memory>
#include <string>

#include <git2.h>

#include "support/files.hpp"
#include "support/lazy_library.hpp"
#include "support/text.hpp"

/// `GIT(commit_lookup)` is `git_commit_lookup`.
#define GIT(name) LAZY_FUNCTION(::sleeptime::libgit2, git_##name)

namespace sleeptime {

inline void* libgit2() {
  static void* const library = [] {
    void* handle = open_library(LIBGIT2_SONAME);
    reinterpret_cast<decltype(&git_libgit2_init)>(find_symbol(handle, "git_libgit2_init"))();
    const auto set_option = reinterpret_cast<decltype(&git_libgit2_opts)>(find_symbol(handle, "git_libgit2_opts"));
    set_option(GIT_OPT_ENABLE_FSYNC_GITDIR, 1);
    // That check keeps git from running the commands in another user's config, and libgit2 runs none.
    set_option(GIT_OPT_SET_OWNER_VALIDATION, 0);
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
  const std::string message = error != nullptr ? error->message : "it failed";
  // The message is all that tells which file it was, and it has the path in quotes.
  const std::size_t open = message.find("'/");
  const bool names_denied_file = open != std::string::npos && contains(message, std::strerror(EACCES));
  fail("git: {}{}", message,
       names_denied_file ? ownership_note(message.substr(open + 1, message.rfind('\'') - open - 1)) : "");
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
