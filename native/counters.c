/* Counters in memory that the checker shares, so that they outlive a crash. */
#include "shim.h"

#include <sys/mman.h>

static const size_t SIZE = sizeof(uint64_t) * STRIPES * COUNTERS + sizeof(struct names);

uint64_t *counters;
THREAD_LOCAL uint64_t *own_stripe;

void counters_map(int descriptor) {
  uint64_t *none = NULL, *mapped = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (mapped == MAP_FAILED) return;
  madvise(mapped, SIZE, MADV_DONTDUMP);
  if (!__atomic_compare_exchange_n(&counters, &none, mapped, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    munmap(mapped, SIZE);
}

uint64_t *counters_join(void) {
  uint64_t *all = PEEK(counters);
  return own_stripe = all + (BUMP(all[COUNTER_THREADS], 1) - 1) % STRIPES * COUNTERS;
}

uint64_t counters_total(uint64_t index) {
  uint64_t total = 0;
  for (int stripe = 0; stripe < STRIPES; stripe++) total += PEEK(PEEK(counters)[stripe * COUNTERS + index]);
  return total;
}

/* Tells the checker, which names it in the summary, that some calls went by unseen. */
void counters_note_loss(void) {
  if (PEEK(counters)) BUMP(*counter(COUNTER_LOST), 1);
}
