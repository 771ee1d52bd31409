/* Preloaded into piso: kills it just before its KILL_AT_STEP-th change to the file system. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void take_step(void) {
  static _Atomic int steps;
  const char* fatal = getenv("KILL_AT_STEP"); /* Null while a sanitizer starts. */
  if (fatal && ++steps == atoi(fatal)) syscall(SYS_kill, getpid(), SIGKILL);
}

#define STEP(...) (take_step(), (int)syscall(__VA_ARGS__))

int rename(const char* from, const char* to) { return STEP(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0); }
int link(const char* from, const char* to) { return STEP(SYS_linkat, AT_FDCWD, from, AT_FDCWD, to, 0); }
int unlinkat(int folder, const char* path, int flags) { return STEP(SYS_unlinkat, folder, path, flags); }
int unlink(const char* path) { return unlinkat(AT_FDCWD, path, 0); }
int mkdir(const char* path, mode_t mode) { return STEP(SYS_mkdirat, AT_FDCWD, path, mode); }
int fsync(int fd) { return STEP(SYS_fsync, fd); }
int fdatasync(int fd) { return STEP(SYS_fdatasync, fd); }
