/* The boundary between piso and a plugin.
 *
 * Every crossing is a name plus JSON: the host invokes the plugin's handlers, and the plugin calls the host's methods
 * (see plugin-api.md). New features are new names, so this header stays still and the same shared object runs in piso
 * or in a helper process. A plugin links to nothing.
 *
 * - Text is UTF-8 with a length, and is not NUL-terminated. It is borrowed: valid until the function returns.
 * - Results go through a sink, which copies them, so nobody frees the other side's memory.
 * - No exception or longjmp may cross.
 * - A struct that starts with `size` grows only at its end. Read no field that lies past `size`.
 *
 * An instance goes through four states, and each function says in which of them it may be called.
 *
 * - loading: from `create` until piso activates the instance, which is after "init" has succeeded. What it registers
 *   or changes takes effect only then, so an instance that fails to start leaves no trace.
 * - active: its registrations count.
 * - retiring: a reload has replaced it while a handler or a background job was under way. Its registrations and timers
 *   no longer count, but that work may finish and may call the host.
 * - closed: every call fails, every handler has been cancelled, and `destroy` follows.
 */
#ifndef PISO_ABI_H
#define PISO_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Changes only when old plugins can no longer work. */
#define PISO_ABI_MAJOR 1

/* With PISO_OK the sink was given JSON (nothing means null); with PISO_ERROR, a message in plain text. */
typedef int32_t piso_status;
enum { PISO_OK = 0, PISO_ERROR = 1 };

typedef struct piso_text {
  const char* data;
  size_t size;
} piso_text;

typedef struct piso_sink {
  void* context;
  /* Appends a copy of `text` to the result.
   * Thread: the one that was given the sink, before the function that was given it returns. */
  void (*write)(void* context, piso_text text);
} piso_sink;

/* Owned by the host; valid from `create` until `destroy` returns. */
typedef struct piso_host {
  uint32_t size;
  void* context;
  /* Runs a method with a JSON object of parameters, and returns when it is done.
   * States: loading (from "init" on), active and retiring. It fails once the instance is closed.
   * Thread: any. On the thread of an `invoke` the call is part of that invocation: it is cancelled with it, and while
   * a method marked "blocks" runs, the host may invoke another handler. */
  piso_status (*call)(void* context, piso_text method, piso_text parameters, piso_sink result);
} piso_host;

/* Owned by the plugin, with its strings; constant for as long as the library is loaded. */
typedef struct piso_plugin {
  uint32_t size;      /* sizeof(piso_plugin) */
  uint32_t abi_major; /* PISO_ABI_MAJOR; checked before any function is called. */

  /* NUL-terminated, or NULL. A plugin's name is that of its file. */
  const char* version;
  const char* description;

  /* Makes an instance, which the plugin owns, and does nothing else: the work of starting belongs in the handler
   * "init". During a reload two instances may exist. NULL is a failure.
   * States: it begins loading.
   * Thread: any. */
  void* (*create)(const piso_host* host);

  /* Runs a handler: first "init", then those whose names the plugin has registered. `id` is never 0 nor used twice.
   * States: loading for "init"; active; retiring for what belongs to work that is under way.
   * Thread: any but the one that draws. One handler of an instance runs at a time, but they nest: see `call`.
   * A handler that has called "release_lock" runs beside the others. */
  piso_status (*invoke)(void* instance, uint64_t id, piso_text handler, piso_text input, piso_sink result);

  /* Asks an invocation to end soon. It must not block or call the host. May be NULL.
   * States: all.
   * Thread: any, during any handler; it may come just before the `invoke` with this id begins, or just after it ends.
   */
  void (*cancel)(void* instance, uint64_t id);

  /* Frees the instance and ends its threads. Calls to the host fail by now. May be NULL.
   * States: closed.
   * Thread: any, once no handler runs. */
  void (*destroy)(void* instance);
} piso_plugin;

/* The one symbol that a plugin defines and exports. */
extern __attribute__((visibility("default"))) const piso_plugin piso_plugin_entry;

#ifdef __cplusplus
}
#endif

#endif
