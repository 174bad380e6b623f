/* Words that the checker keeps under a pair of numbers. Readers and writers take no lock, so none is ever removed. */
#include "shim.h"

enum { NOTE_BITS = 14 };

struct note {
  uint64_t word, owner, key;
  struct note *next;
};

static struct note *notes[1 << NOTE_BITS];

uint64_t *note_under(uint64_t owner, uint64_t key) {
  struct note **chain = &notes[(owner + key) * GOLDEN >> (64 - NOTE_BITS)], *first = PEEK(*chain), *added = NULL;
  do {
    for (struct note *each = first; each; each = each->next)
      if (each->key == key && each->owner == owner) return &each->word;
    if (!added) added = arena_take(sizeof *added);
    *added = (struct note){0, owner, key, first};
  } while (!__atomic_compare_exchange_n(chain, &first, added, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
  return &added->word;
}
