/* Finds records by handle, and recycles those of objects that are long dead. */
#include "handles.h"

#include <string.h>

enum { FIRST_BITS = 13, REMEMBERED = 16384, SWEEP = 4, FIRST_INDEX = 2, LONGEST_WALK = 32 };

static struct record *first_buckets[1 << FIRST_BITS] __attribute__((aligned(64)));
struct record first_records[CHUNK] __attribute__((aligned(64)));
struct record *record_chunks[CHUNKS];
uintptr_t handle_table = (uintptr_t)first_buckets + (64 - FIRST_BITS);
struct obituary obituaries[HISTORY];
pthread_mutex_t handles_lock = PTHREAD_MUTEX_INITIALIZER;

static uint32_t record_count = FIRST_INDEX, clock_hand = FIRST_INDEX;
static uint64_t edits; /* odd while links change */

static struct record *walk(uint64_t handle, unsigned most) {
  struct record *record = PEEK(*bucket_of(PEEK(handle_table), handle));
  while (record && PEEK(record->handle) != handle) {
    if (!most--) return NULL;
    uint32_t next = PEEK(record->next);
    record = next ? record_at(next) : NULL;
  }
  return record ? record : first_records;
}

/* A hit proves itself. A miss counts only if no link changed meanwhile. */
struct record *record_search(uint64_t handle) {
  uint64_t before = PEEK(edits);
  struct record *record = walk(handle, LONGEST_WALK);
  if (record && (record != first_records || (before % 2 == 0 && PEEK(edits) == before))) return record;
  pthread_mutex_lock(&handles_lock);
  record = walk(handle, -1u);
  pthread_mutex_unlock(&handles_lock);
  return record;
}

static void link_record(uintptr_t table, struct record *record) {
  struct record **bucket = bucket_of(table, record->handle);
  POKE(record->next, *bucket ? (uint32_t)PEEK((*bucket)->ref) : 0);
  POKE(*bucket, record);
}

static void unlink_record(struct record *record) {
  if (!record->handle) return;
  struct record **bucket = bucket_of(handle_table, record->handle), *before = *bucket;
  if (before == record) {
    POKE(*bucket, record->next ? record_at(record->next) : NULL);
  } else {
    while (record_at(before->next) != record) before = record_at(before->next);
    POKE(before->next, record->next);
  }
  POKE(record->handle, 0);
}

static void grow_table(unsigned bits) {
  uintptr_t table = (uintptr_t)arena_take(sizeof(struct record *) << bits) + (64 - bits);
  for (uint32_t index = FIRST_INDEX; index < record_count; index++)
    if (record_at(index)->handle) link_record(table, record_at(index));
  POKE(handle_table, table);
}

static bool claim(struct record *record) {
  uint32_t none = 0;
  return __atomic_compare_exchange_n(&record->holds, &none, 1, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

/* A dead record is reused once the hand has passed it twice, so the latest deaths are always remembered. */
static struct record *spare_record(void) {
  for (int tries = 0; record_count >= REMEMBERED && tries < SWEEP; tries++) {
    struct record *record = record_at(clock_hand);
    if (++clock_hand == record_count) clock_hand = FIRST_INDEX;
    if (PEEK(record->holds) || !__atomic_exchange_n(&record->aged, 1, __ATOMIC_RELAXED) || !claim(record)) continue;
    unlink_record(record);
    return record;
  }
  unsigned bits = 64 - (handle_table & 63);
  if (record_count >= 1u << (bits - 1)) grow_table(bits + 2);
  if (record_count % CHUNK == 0) record_chunks[record_count >> CHUNK_BITS] = arena_take(CHUNK * sizeof(struct record));
  struct record *record = record_at(record_count);
  POKE(record->ref, record_count++);
  POKE(record->holds, 1);
  return record;
}

static struct record *insert(uint64_t handle) {
  pthread_mutex_lock(&handles_lock);
  BUMP(edits, 1);
  unlink_record(walk(handle, -1u));
  struct record *record = spare_record();
  POKE(record->handle, handle);
  link_record(handle_table, record);
  BUMP(edits, 1);
  pthread_mutex_unlock(&handles_lock);
  return record;
}

/* Drivers reuse addresses, so a new object mostly takes over a dead one's record, with no lock. */
static struct record *take_record(struct record *found, uint64_t handle) {
  if (found == first_records || !claim(found)) return insert(handle);
  if (likely(PEEK(found->handle) == handle)) return found;
  BUMP(found->holds, -1);
  return insert(handle);
}

struct record *record_create(uint64_t handle, uint64_t state, void *caller) {
  if (unlikely(!handle)) handle = ~handle; /* 0 marks a record that is in no chain */
  struct record *record = record_find(handle);
  if (unlikely(PEEK(record->state) == state)) { /* handed out again, as with two maps of one region */
    record_retain(record);
    return record;
  }
  record = take_record(record, handle);
  uint64_t ref = record->ref;
  struct obituary *obituary = &obituaries[mix(0, ref) % HISTORY];
  POKE(obituary->ref, ref);
  POKE(obituary->created_at, record->created_at);
  POKE(obituary->released_at, record->released_at);

  POKE(record->ref, ref + ((uint64_t)1 << 32));
  memset(record->fields, 0, sizeof record->fields);
  record->tally = record->parent = 0;
  record->created_at = (uintptr_t)caller;
  record->released_at = 0;
  POKE(record->references, 1);
  POKE(record->aged, 0);
  POKE(record->state, state);
  return record;
}
