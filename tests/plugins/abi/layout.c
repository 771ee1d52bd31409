/* Compiling this is the test: the header is valid C, and no field has moved. Fields may only be added at an end. */
#include <piso/abi.h>

#define WORDS(count) ((count) * sizeof(void*))
#define PIN(type, field, offset) _Static_assert(offsetof(type, field) == (offset), #type "." #field " has moved")

_Static_assert(PISO_ABI_MAJOR == 1 && PISO_OK == 0 && PISO_ERROR == 1 && sizeof(piso_status) == 4,
               "a constant has changed");
_Static_assert(sizeof(piso_text) == WORDS(2) && sizeof(piso_sink) == WORDS(2), "these go by value, and cannot grow");

PIN(piso_text, data, 0);
PIN(piso_text, size, WORDS(1));
PIN(piso_sink, context, 0);
PIN(piso_sink, write, WORDS(1));
PIN(piso_host, size, 0);
PIN(piso_host, context, WORDS(1));
PIN(piso_host, call, WORDS(2));
PIN(piso_plugin, size, 0);
PIN(piso_plugin, abi_major, 4);
PIN(piso_plugin, version, 8);
PIN(piso_plugin, description, 8 + WORDS(1));
PIN(piso_plugin, create, 8 + WORDS(2));
PIN(piso_plugin, invoke, 8 + WORDS(3));
PIN(piso_plugin, cancel, 8 + WORDS(4));
PIN(piso_plugin, destroy, 8 + WORDS(5));
