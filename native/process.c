/* Start-up, and what a fork needs. */
#include "clearances.h"
#include "environment.h"

#include <errno.h>
#include <time.h>

uint64_t process_token;

/* In the order in which they nest. */
static pthread_mutex_t *const locks[] = {&ranges_lock, &clearances_lock, &handles_lock,
                                         &notes_lock,  &arena_lock,      &limit_lock};
enum { LOCKS = sizeof locks / sizeof *locks };

static void new_token(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  process_token = now.tv_sec * 1000000000ull + now.tv_nsec;
}

static void lock_all(void) {
  for (int i = 0; i < LOCKS; i++) pthread_mutex_lock(locks[i]);
}

static void unlock_all(void) {
  for (int i = LOCKS; i--;) pthread_mutex_unlock(locks[i]);
}

static void in_child(void) {
  unlock_all();
  new_token();
  fork_depth++;
  own_stripe = NULL;
}

/* Another library's constructor may call OpenCL before this one's has run, so the first question calls it too. */
static void start(void) {
  int errno_before = errno;
  record_chunks[0] = first_records;
  first_records[REF_NO_OBJECT] = (struct record){.state = LIVE, .ref = REF_NO_OBJECT, .references = 1, .holds = 1};
  environment_start();
  exec_start();
  new_token();
  pthread_atfork(lock_all, unlock_all, in_child);
  errno = errno_before;
}

__attribute__((constructor)) void process_start(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, start);
}

/* AddressSanitizer otherwise refuses to start behind a preloaded library. */
EXPORT __attribute__((no_sanitize_address)) const char *__asan_default_options(void) {
  return "verify_asan_link_order=0";
}
