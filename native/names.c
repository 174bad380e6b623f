/* Gives each name of a kernel its counters, in memory that the whole run shares. No lock could outlive a crash. */
#include "shim.h"

/* Counts from 1; 0 if there is no room. Where two threads add a name at once, one's entry stays unused. */
static uint32_t add(struct names *names, uint64_t digest, const void *text, uint64_t size) {
  uint64_t number = BUMP(names->count, 1), end = BUMP(names->text_used, size);
  if (number > MOST_NAMES || end > sizeof names->text) return 0;
  memcpy(names->text + end - size, text, size);
  names->all[number - 1] = (struct name){digest, end - size, size, 0};
  return number;
}

uint64_t name_counters(const struct answer *answer) {
  struct names *names = (struct names *)(PEEK(counters) + STRIPES * COUNTERS);
  uint32_t *chain = &names->chains[answer->digest % NAME_CHAINS], first = PEEK(*chain), added = 0;
  do {
    for (uint32_t number = first; number; number = names->all[number - 1].next)
      if (names->all[number - 1].digest == answer->digest) return COUNTERS - number * COUNTERS_OF_NAME;
    const void *text = answer->size ? (void *)answer->address : "";
    if (!added && !(added = add(names, answer->digest, text, answer->size))) return 0;
    names->all[added - 1].next = first;
  } while (!__atomic_compare_exchange_n(chain, &first, added, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
  return COUNTERS - added * COUNTERS_OF_NAME;
}
