/* The table of the program's objects. Readers take no lock. */
#ifndef CLCHECK_HANDLES_H
#define CLCHECK_HANDLES_H
#include "shim.h"

#pragma GCC visibility push(hidden)

enum { CHUNK_BITS = 10, CHUNK = 1 << CHUNK_BITS, CHUNKS = 1 << 17, LIVE = 1, NEARBY_BITS = 511 << 5 };

/* The low bits of the pointer hold the hash's shift, so that one load gives a table together with its size. */
extern uintptr_t handle_table;
extern struct record *record_chunks[CHUNKS];
extern struct record first_records[CHUNK];
extern struct obituary obituaries[HISTORY];
extern pthread_mutex_t handles_lock;
extern uint16_t fork_depth;

INLINE struct record *record_at(uint32_t index) { return record_chunks[index >> CHUNK_BITS] + (index & (CHUNK - 1)); }

/* Nearby addresses get nearby buckets, which saves cache misses where a driver takes ever fresh memory. */
INLINE struct record **bucket_of(uintptr_t table, uint64_t handle) {
  uint64_t scattered = (handle & ~(uint64_t)NEARBY_BITS) * GOLDEN >> (table & 63);
  return (struct record **)(table & ~(uintptr_t)63) + (scattered ^ (handle & NEARBY_BITS) >> 5);
}

struct record *record_search(uint64_t handle);

/* The record of a handle, dead or alive; never NULL. */
INLINE struct record *record_find(uint64_t handle) {
  struct record *first = PEEK(*bucket_of(PEEK(handle_table), handle));
  return likely(first && PEEK(first->handle) == handle) ? first : record_search(handle);
}

INLINE struct record *record_follow(uint64_t ref) {
  struct record *record = record_at((uint32_t)ref);
  return PEEK(record->ref) == ref ? record : first_records;
}

INLINE struct record *record_if_held(uint64_t ref) {
  struct record *record = record_follow(ref);
  return likely(PEEK(record->holds)) ? record : NULL;
}

INLINE struct slot *slots_of(const struct kernel *kernel) { return (struct slot *)(kernel + 1); }

INLINE bool has_slot(const struct kernel *kernel, uint64_t index) {
  return sizeof *kernel + index * sizeof(struct slot) < kernel->size;
}

struct record *record_create(uint64_t handle, uint64_t state, void *caller);
void record_adopt(struct record *child, struct record *parent);
uint64_t *record_reserve(struct record *record, uint64_t words);
void record_describe(struct record *record, const struct kernel *kernel);
void record_tally(struct record *record, uint32_t index);
void record_retain(struct record *record);
void record_release(struct record *record, void *caller);
void record_let_go(struct record *record);

#pragma GCC visibility pop
#endif
