/* Asks the driver the checker's clGet*Info queries. */
#include "shim.h"

#include <string.h>

typedef int32_t query_of_two(uint64_t, uint64_t, size_t room, void *value, size_t *size);
typedef int32_t query_of_three(uint64_t, uint64_t, uint64_t, size_t room, void *value, size_t *size);

static int32_t call_query(void *function, const struct query *query, size_t room, void *value, size_t *size) {
  const uint64_t *a = query->arguments;
  if (query->count == 2) return ((query_of_two *)function)(a[0], a[1], room, value, size);
  return ((query_of_three *)function)(a[0], a[1], a[2], room, value, size);
}

uint64_t digest_of(uint64_t status, const void *data, size_t size) { return mix_bytes(mix(status, size), data, size); }

/* Returns the answer's digest. The size is asked first, since a driver may tell the program's callback of a refusal. */
uint64_t query_answer(struct call *call, const struct query *query, struct answer *answer) {
  *answer = (struct answer){.status = STATUS_NULL_RESULT};
  void *function = route_beside(query->function, call->real), *value = answer->start;
  size_t size = 0;
  if (function && !(answer->status = call_query(function, query, 0, NULL, &size)) && size &&
      (size <= INLINE_ANSWER || (value = keep(call, size)))) {
    answer->status = call_query(function, query, size, memset(value, 0, size), NULL);
    answer->size = size;
    answer->address = (uintptr_t)value;
  }
  return answer->digest = digest_of(answer->status, value, answer->size);
}
