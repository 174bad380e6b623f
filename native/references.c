/* Counts the program's references to an object, and the children that keep it alive after those are gone. */
#include "handles.h"

#include <string.h>

uint16_t fork_depth;

/* What a forked child does to its copy of an object must not show in the parent's tally. */
static void adjust_tally(const struct record *record, int by) {
  if (unlikely(record->tally) && record->fork_depth == fork_depth) BUMP(*counter(record->tally), by);
}

void record_tally(struct record *record, uint32_t index) {
  if (record->tally) return;
  record->tally = index;
  record->fork_depth = fork_depth;
  adjust_tally(record, 1);
}

void record_adopt(struct record *child, struct record *parent) {
  if (child->parent || !PEEK(parent->holds)) return;
  BUMP(parent->holds, 1);
  child->parent = (uint32_t)PEEK(parent->ref);
}

uint64_t *record_reserve(struct record *record, uint64_t words) {
  record->extra = arena_retake(record->extra, words * sizeof(uint64_t));
  return memset(record->extra, 0, words * sizeof(uint64_t));
}

void record_describe(struct record *record, const struct kernel *kernel) {
  POKE(record->kernel, memmove(arena_retake(record->kernel, kernel->size), kernel, kernel->size));
}

void record_retain(struct record *record) {
  if (BUMP(record->references, 1) != 1) return;
  BUMP(record->holds, 1);
  POKE(record->state, PEEK(record->state) | LIVE);
  adjust_tally(record, 1);
}

void record_let_go(struct record *record) {
  for (;;) {
    uint32_t parent = record->parent; /* read first: without a hold, the record may be reused at once */
    if (BUMP(record->holds, -1) || !parent) return;
    record = record_at(parent);
  }
}

void record_release(struct record *record, void *caller) {
  uint32_t references = PEEK(record->references);
  do {
    if (!references) return; /* two threads released the last reference at once */
  } while (!__atomic_compare_exchange_n(&record->references, &references, references - 1, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE));
  if (references > 1) return;
  record->released_at = (uintptr_t)caller;
  POKE(record->state, PEEK(record->state) & ~(uint64_t)LIVE);
  adjust_tally(record, -1);
  record_let_go(record);
}
