/* The path of every call. Each generated stub inlines it with its own constants. */
#ifndef CLCHECK_FORWARD_H
#define CLCHECK_FORWARD_H
#include "clearances.h"

#pragma GCC visibility push(hidden)

enum { NO_PARAMETER = -1, BY_SLOT = -2, BY_KERNEL = -3, SLOT_INDEX = 1 };

/* What the generator knows about an entry point. */
struct shape {
  unsigned function;
  int subject;        /* the parameter with the main handle */
  int detail;         /* what tells clearances apart: a parameter, or a word of the subject's `kernel` */
  int list;           /* the parameter that the call writes handles to; the one before it is their room */
  void (*invoke)(struct call *call); /* calls the driver, and fills REG_RESULT and REG_STATUS */
};

void act_on(const struct clearance *clearance, struct call *call);
void follow_up(struct call *call, const struct shape *shape, const struct clearance *before);
const struct clearance *clear_rarely(struct call *call, unsigned function, uint64_t key, uint64_t detail);

INLINE uint64_t detail_of(struct call *call, const struct shape *shape, const struct record *subject) {
  if (shape->detail >= NO_PARAMETER) return shape->detail == NO_PARAMETER ? 0 : call->r[shape->detail];
  const struct kernel *kernel = PEEK(subject->kernel);
  if (unlikely(!kernel)) return 0;
  if (shape->detail == BY_KERNEL) return kernel->filing[0];
  if (!has_slot(kernel, call->r[SLOT_INDEX])) return 0;
  const struct slot *slot = &slots_of(kernel)[call->r[SLOT_INDEX]];
  call->r[REG_SLOT] = (uintptr_t)slot;
  return slot->kind;
}

INLINE const struct clearance *first_that_holds(struct call *call, uint64_t key, uint64_t detail) {
  for (const struct clearance *each = PEEK(*chain_of(key, detail)); likely(each); each = PEEK(each->next))
    if (likely(each->key == key && each->detail == detail && run_steps(steps_of(each), call))) return each;
  return NULL;
}

/* The clearance that holds for this call, with its steps before the call already run. */
INLINE const struct clearance *clear(struct call *call, const struct shape *shape, unsigned phase) {
  for (;;) {
    struct record *subject = shape->subject == NO_PARAMETER ? first_records : record_find(call->r[shape->subject]);
    uint64_t key = key_of(PEEK(subject->state), shape->function, phase);
    uint64_t detail = phase < PHASE_FIRST_FREE ? detail_of(call, shape, subject) : call->r[REG_DETAIL];
    call->r[REG_SUBJECT] = (uintptr_t)subject;
    const struct clearance *found = first_that_holds(call, key, detail);
    if (likely(found) || !((found = clear_rarely(call, shape->function, key, detail))->actions & DO_START_OVER))
      return found;
  }
}

/* `mark` tells this call from others, so that one which a wrapper library passes back in is seen once. */
INLINE void forward(struct call *call, const struct shape *shape, uint64_t mark) {
  uint64_t outer = call_in_progress;
  if (unlikely(outer == mark)) return shape->invoke(call);
  call->kept = NULL;
  call->site = call->r[REG_ZERO] = call->r[REG_REPLACED] = 0;
  call_in_progress = mark;
  const struct clearance *clearance = clear(call, shape, PHASE_BEFORE);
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
