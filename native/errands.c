/* What the asking thread does for the checker while its question is open. */
#include "clearances.h"

#include <string.h>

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
        query_answer(call, (const struct query *)data + i, (struct answer *)(reply + 1) + i);
      return count * sizeof(struct answer);
    }
    case VERB_STACK:
      return stack_describe(call, request->a, (char *)(reply + 1), MESSAGE_SIZE - sizeof *reply);
  }
  return 0;
}
