/* The clearances that the checker has given, and the routine that evaluates them. */
#ifndef CLCHECK_CLEARANCES_H
#define CLCHECK_CLEARANCES_H
#include "handles.h"

#pragma GCC visibility push(hidden)

enum { CLEARANCE_BITS = 14 };

extern struct clearance *clearances[1 << CLEARANCE_BITS];
extern pthread_mutex_t clearances_lock;

typedef uint64_t loose64 __attribute__((aligned(1), may_alias));
typedef uint32_t loose32 __attribute__((aligned(1), may_alias));

INLINE uint64_t key_of(uint64_t state, unsigned function, unsigned phase) {
  return state << KEY_STATE_SHIFT | function << PHASE_BITS | phase;
}

INLINE struct clearance **chain_of(uint64_t key, uint64_t detail) {
  return &clearances[((key << 24) + detail) * GOLDEN >> (64 - CLEARANCE_BITS)];
}

INLINE const struct step *steps_of(const struct clearance *clearance) { return (const struct step *)(clearance + 1); }

bool run_steps(const struct step *step, struct call *call);
void clearance_add(const struct clearance *given, size_t size);
void clearances_drop(void);

#pragma GCC visibility pop
#endif
