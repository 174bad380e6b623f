/* The path of every call. Each generated stub inlines it with its own constants. */
#ifndef CLCHECK_FORWARD_H
#define CLCHECK_FORWARD_H
#include "clearances.h"

#pragma GCC visibility push(hidden)

enum { NO_PARAMETER = -1 };

/* What the generator knows about an entry point. */
struct shape {
  unsigned function;
  int subject;        /* the parameter with the main handle */
  int detail;         /* a parameter that tells clearances apart, such as an argument's index */
  int list;           /* the parameter that the call writes handles to; the one before it is their room */
  void (*invoke)(struct call *call); /* calls the driver, and fills REG_RESULT and REG_STATUS */
};

void act_on(const struct clearance *clearance, struct call *call);
void follow_up(struct call *call, const struct shape *shape, const struct clearance *before);

INLINE uint64_t detail_of(const struct call *call, const struct shape *shape) {
  return shape->detail == NO_PARAMETER ? 0 : call->r[shape->detail];
}

/* The clearance that holds for this call, with its steps before the call already run. */
INLINE const struct clearance *clear(struct call *call, const struct shape *shape, unsigned phase, uint64_t detail) {
again:;
  struct record *subject = shape->subject == NO_PARAMETER ? first_records : record_find(call->r[shape->subject]);
  uint64_t state = PEEK(subject->state);
  uint64_t key = key_of(state, shape->function, phase);
  call->r[REG_SUBJECT] = (uintptr_t)subject;
  for (const struct clearance *each = PEEK(*chain_of(key, detail)); likely(each); each = PEEK(each->next))
    if (likely(each->key == key && each->detail == detail && run_steps(steps_of(each), call))) return each;
  const struct clearance *verdict = ask(call, shape->function, phase, key, detail);
  if (verdict->actions & DO_START_OVER) goto again;
  return verdict;
}

/* `mark` tells this call from others, so that one which a wrapper library passes back in is seen once. */
INLINE void forward(struct call *call, const struct shape *shape, uint64_t mark) {
  uint64_t outer = call_in_progress;
  if (unlikely(outer == mark)) return shape->invoke(call);
  call->kept = NULL;
  call->site = call->r[REG_ZERO] = call->r[REG_REPLACED] = 0;
  call_in_progress = mark;
  const struct clearance *clearance = clear(call, shape, PHASE_BEFORE, detail_of(call, shape));
  if (unlikely(clearance->actions & (DO_SKIP | DO_ABORT | DO_TRAP))) act_on(clearance, call);
  if (likely(!(clearance->actions & DO_SKIP))) {
    shape->invoke(call);
    if (unlikely(call->r[REG_STATUS] || clearance->actions & DO_FOLLOW_UP))
      follow_up(call, shape, clearance);
    else if (clearance->after)
      run_steps(steps_of(clearance) + clearance->after, call);
  }
  call_in_progress = outer;
  if (unlikely(call->kept)) release_kept(call);
}

#pragma GCC visibility pop
#endif
