/* What the shim's files share. */
#ifndef CLCHECK_SHIM_H
#define CLCHECK_SHIM_H
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "wire.h"

#pragma GCC visibility push(hidden)

#define EXPORT __attribute__((visibility("default")))
#define INLINE static inline __attribute__((always_inline))
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define PEEK(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define POKE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)
#define BUMP(place, by) __atomic_add_fetch(&(place), (by), __ATOMIC_ACQ_REL)
/* Raw system calls are no cancellation points, and sanitizers do not inspect the memory that they send. */
#define SYSTEM(...) TEMP_FAILURE_RETRY(syscall(__VA_ARGS__))

static const uint64_t GOLDEN = 0x9e3779b97f4a7c15;

INLINE uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ hash >> 29) * GOLDEN;
  hash = (hash ^ value) * GOLDEN;
  return hash ^ hash >> 32;
}

INLINE uint64_t mix_bytes(uint64_t hash, const void *data, size_t size) {
  for (const uint8_t *byte = data; size--; byte++) hash = (hash ^ *byte) * GOLDEN, hash ^= hash >> 32;
  return hash;
}

INLINE uint64_t mix_text(uint64_t hash, const char *text) { return mix_bytes(hash, text, text ? strlen(text) : 0); }

/* Memory that lasts until a call returns. */
struct kept {
  struct kept *next;
  uint64_t data[];
};

/* One OpenCL call on its way through the shim. */
struct call {
  void *real;
  void *caller;
  struct kept *kept;
  uint64_t site; /* 0 until asked for */
  uint64_t r[REGISTERS];
};

/* arena.c */
void *arena_take(size_t size);
void *arena_retake(void *old, size_t size);
extern pthread_mutex_t arena_lock;

/* counters.c */
extern uint64_t *counters;
extern THREAD_LOCAL uint64_t *own_stripe;
void counters_map(int descriptor);
uint64_t *counters_join(void);
INLINE uint64_t *counter(uint64_t index) { return (likely(own_stripe) ? own_stripe : counters_join()) + index; }
uint64_t counters_total(uint64_t index);
void counters_note_loss(void);

/* names.c */
uint64_t name_counters(const struct answer *answer);

/* notes.c */
extern pthread_mutex_t notes_lock;
const uint64_t *note_under(uint64_t owner, uint64_t key);
void note_keep(uint64_t owner, uint64_t key, const uint64_t *block);

/* ranges.c */
extern pthread_mutex_t ranges_lock;
void range_add(struct record *record, uint64_t size);
struct record *range_find(uint64_t address);

/* stacks.c, python.c */
typedef void frame_visitor(void *context, const char *file, const char *function, int line);
void python_look_for_interpreter(void);
bool python_is_host(void);
void python_visit_frames(frame_visitor *visit, void *context);
uint64_t stack_site(const struct call *call);
size_t stack_describe(const struct call *call, uint64_t only_address, char *text, size_t room);

/* process.c */
extern uint64_t process_token;
void process_start(void);

/* exec.c */
void exec_start(void);

/* connection.c */
extern pthread_mutex_t limit_lock;
int connection_open(void);
void connection_report_loss(void);

/* queries.c */
uint64_t digest_of(uint64_t status, const void *data, size_t size);
uint64_t query_answer(struct call *call, const struct query *query, struct answer *answer);

/* channel.c, errands.c */
struct iovec run_errand(struct call *call, const struct request *request, size_t size, uint64_t *reply);
const struct clearance *ask(struct call *call, unsigned function, uint64_t key, uint64_t detail);
void *keep(struct call *call, size_t size);
void release_kept(struct call *call);

/* routes.c, and the tables that are generated for it */
enum { ROUTES = 8 };
struct entry_point {
  const char *name;
  void *exported;
  void *routed[ROUTES];
};
extern const struct entry_point entries[];
extern const unsigned entry_count;
extern void *next_functions[], *query_functions[];
extern void *routed_functions[][ROUTES];
void *route_next(unsigned function, void *caller, bool remember);
void *route_beside(unsigned function, void *neighbour);
void *route_wrap(const char *name, void *real);

/* callbacks.c */
int32_t callback_set(const struct call *call);

/* forward.c */
extern THREAD_LOCAL uint64_t call_in_progress;

#pragma GCC visibility pop
#endif
