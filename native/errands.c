/* What the asking thread does for the checker while its question is open. */
#include "clearances.h"

#include <string.h>

typedef int32_t query_of_two(uint64_t, uint64_t, size_t room, void *value, size_t *size);
typedef int32_t query_of_three(uint64_t, uint64_t, uint64_t, size_t room, void *value, size_t *size);

static int32_t call_query(void *function, const struct query *query, size_t room, void *value, size_t *size) {
  const uint64_t *a = query->arguments;
  if (query->count == 2) return ((query_of_two *)function)(a[0], a[1], room, value, size);
  return ((query_of_three *)function)(a[0], a[1], a[2], room, value, size);
}

static void answer_query(struct call *call, const struct query *query, struct answer *answer) {
  *answer = (struct answer){.status = STATUS_NULL_RESULT};
  void *function = route_beside(query->function, call->real), *value;
  size_t size = 0;
  if (!function || (answer->status = call_query(function, query, 0, NULL, &size)) || !size) return;
  if (!(value = keep(call, size))) return;
  answer->status = call_query(function, query, size, memset(value, 0, size), NULL);
  answer->size = size;
  answer->address = (uintptr_t)value;
  memcpy(answer->start, value, size < INLINE_ANSWER ? size : INLINE_ANSWER);
}

/* Puts the reply's word in reply[0] and its data after that, and returns the size of the data. */
size_t run_errand(struct call *call, const struct request *request, size_t size, uint64_t *reply) {
  const void *data = request + 1;
  *reply = 0;
  switch (request->verb) {
    case VERB_WRITE:
      memcpy((void *)request->a, data, size);
      return 0;
    case VERB_KEEP:
      *reply = (uintptr_t)keep(call, request->a);
      return 0;
    case VERB_EVALUATE:
      run_steps(data, call);
      *reply = call->r[REG_DISCARD];
      return 0;
    case VERB_QUERY: {
      size_t count = size / sizeof(struct query);
      for (size_t i = 0; i < count; i++)
        answer_query(call, (const struct query *)data + i, (struct answer *)(reply + 1) + i);
      return count * sizeof(struct answer);
    }
    case VERB_STACK:
      return stack_describe(call, request->a, (char *)(reply + 1), MESSAGE_SIZE - sizeof *reply);
  }
  return 0;
}
