/* An event stays valid in its callback after the program has released it, so the callback holds its record. */
#include "handles.h"

#include <stdlib.h>

enum { EVENT = 0, FUNCTION = 2, DATA = 3 }; /* the parameters of clSetEventCallback */

typedef void event_callback(void *event, int32_t status, void *data);

struct hold {
  event_callback *function;
  void *data;
  struct record *event;
};

static void end_hold(struct hold *hold) {
  record_let_go(hold->event);
  free(hold);
}

static void deliver(void *event, int32_t status, void *held) {
  struct hold *hold = held;
  hold->function(event, status, hold->data);
  end_hold(hold);
}

int32_t callback_set(const struct call *call) {
  int32_t (*set)(uint64_t, int32_t, event_callback *, void *) = call->real;
  const uint64_t *r = call->r;
  struct record *event = record_find(r[EVENT]);
  struct hold *hold = r[FUNCTION] && PEEK(event->holds) ? malloc(sizeof *hold) : NULL;
  if (!hold) return set(r[EVENT], r[1], (event_callback *)r[FUNCTION], (void *)r[DATA]);
  *hold = (struct hold){(event_callback *)r[FUNCTION], (void *)r[DATA], event};
  BUMP(event->holds, 1);
  int32_t status = set(r[EVENT], r[1], deliver, hold);
  if (status) end_hold(hold);
  return status;
}
