/* A plugin in plain C, on the ABI alone: /turns tells how many turns the model has taken. */
#include <piso/abi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const piso_host* host;
  int turns;
} counter;

static piso_text text(const char* string) { return (piso_text){string, strlen(string)}; }

static int is(piso_text name, const char* wanted) {
  return name.size == strlen(wanted) && memcmp(name.data, wanted, name.size) == 0;
}

/* These methods answer with nothing unless they fail, so their result can go straight into ours. */
static piso_status call(const counter* self, const char* method, const char* json, piso_sink result) {
  return self->host->call(self->host->context, text(method), text(json), result);
}

static void* create(const piso_host* host) {
  counter* self = calloc(1, sizeof(counter));
  if (self != NULL) self->host = host;
  return self;
}

static piso_status invoke(void* instance, uint64_t id, piso_text handler, piso_text input, piso_sink result) {
  counter* self = instance;
  (void)id;
  (void)input;
  if (is(handler, "init")) {
    if (call(self, "subscribe", "{\"event\": \"turn_end\", \"handler\": \"count\"}", result) != PISO_OK) {
      return PISO_ERROR;
    }
    return call(self, "register_command",
                "{\"name\": \"turns\", \"description\": \"Count the turns\", \"handler\": \"tell\"}", result);
  }
  if (is(handler, "count")) {
    ++self->turns;
    return PISO_OK;
  }
  char json[64];
  snprintf(json, sizeof json, "{\"message\": \"Turns so far: %d\"}", self->turns);
  return call(self, "notify", json, result);
}

const piso_plugin piso_plugin_entry = {
    sizeof(piso_plugin), PISO_ABI_MAJOR, "1.0.0", "Counts the model's turns", create, invoke, NULL, free,
};
