/* Preloaded into piso: kills it just before its KILL_AT_STEP-th change to the file system. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/types.h>

static void take_step(void) {
  static _Atomic int steps;
  if (++steps == atoi(getenv("KILL_AT_STEP"))) raise(SIGKILL);
}

#define COUNT(name, parameters, arguments)    \
  int name parameters {                       \
    __typeof__(&(name)) real = 0;             \
    *(void**)&real = dlsym(RTLD_NEXT, #name); \
    take_step();                              \
    return real arguments;                    \
  }

COUNT(rename, (const char* from, const char* to), (from, to))
COUNT(link, (const char* from, const char* to), (from, to))
COUNT(unlink, (const char* path), (path))
COUNT(unlinkat, (int folder, const char* path, int flags), (folder, path, flags))
COUNT(remove, (const char* path), (path))
COUNT(mkdir, (const char* path, mode_t mode), (path, mode))
COUNT(fsync, (int fd), (fd))
COUNT(fdatasync, (int fd), (fd))
