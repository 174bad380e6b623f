/* What the asking thread does for the checker while its question is open. */
#include "clearances.h"

#include <string.h>

/* Puts the reply's word in reply[0], and returns its data, for which there is room after that. */
struct iovec run_errand(struct call *call, const struct request *request, size_t size, uint64_t *reply) {
  const void *data = request + 1;
  struct iovec result = {reply + 1, 0};
  *reply = 0;
  switch (request->verb) {
    case VERB_WRITE:
      memcpy((void *)request->a, data, size);
      break;
    case VERB_KEEP:
      if ((*reply = (uintptr_t)keep(call, request->a))) memcpy((void *)*reply, data, size);
      break;
    case VERB_EVALUATE:
      run_steps(data, call);
      *reply = call->r[REG_DISCARD];
      if (request->a && *reply) result = (struct iovec){(void *)*reply, request->a};
      break;
    case VERB_QUERY:
      for (size_t i = 0; i < size / sizeof(struct query); i++, result.iov_len += sizeof(struct answer))
        query_answer(call, (const struct query *)data + i, (struct answer *)(reply + 1) + i);
      break;
    case VERB_STACK:
      result.iov_len = stack_describe(call, request->a, (char *)(reply + 1), MESSAGE_SIZE - sizeof *reply);
  }
  return result;
}
