/* Stores clearances. Readers take no lock, so one that is dropped is only unlinked. */
#include "clearances.h"

#include <string.h>

enum { LONGEST_CHAIN = 256 };

struct clearance *clearances[1 << CLEARANCE_BITS];
pthread_mutex_t clearances_lock = PTHREAD_MUTEX_INITIALIZER;

void clearance_add(const struct clearance *given, size_t size) {
  struct clearance *added = memcpy(arena_take(size), given, size);
  struct clearance **chain = chain_of(added->key, added->detail), **place = chain;
  pthread_mutex_lock(&clearances_lock);
  /* Clean calls should not have to pass the clearances of every faulty site first. */
  if (added->actions & DO_SITE_BOUND)
    for (int i = 0; i < LONGEST_CHAIN / 2 && *place && !((*place)->actions & DO_SITE_BOUND); i++)
      place = &(*place)->next;
  added->next = *place;
  POKE(*place, added);
  for (int i = 0; i < LONGEST_CHAIN && *chain; i++) chain = &(*chain)->next;
  POKE(*chain, NULL);
  pthread_mutex_unlock(&clearances_lock);
}

void clearances_drop(void) {
  pthread_mutex_lock(&clearances_lock);
  for (size_t i = 0; i < sizeof clearances / sizeof *clearances; i++) POKE(clearances[i], NULL);
  pthread_mutex_unlock(&clearances_lock);
}
