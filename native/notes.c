/* Blocks that are kept under an owner and a key. Readers take no lock, so none is ever removed.
 * Owners with the same low half follow one another in time, and the later one takes over the earlier one's memory. */
#include "shim.h"

enum { NOTE_BITS = 14 };

struct note {
  uint64_t owner, key, *block;
  struct note *next;
};

pthread_mutex_t notes_lock = PTHREAD_MUTEX_INITIALIZER;
static struct note *notes[1 << NOTE_BITS];

static struct note **chain_of(uint32_t owner, uint64_t key) { return &notes[mix(owner, key) >> (64 - NOTE_BITS)]; }

static struct note *find(uint32_t owner, uint64_t key) {
  struct note *note = PEEK(*chain_of(owner, key));
  while (note && (note->key != key || (uint32_t)PEEK(note->owner) != owner)) note = note->next;
  return note;
}

const uint64_t *note_under(uint64_t owner, uint64_t key) {
  struct note *note = find(owner, key);
  return note && PEEK(note->owner) == owner ? PEEK(note->block) : NULL;
}

void note_keep(uint64_t owner, uint64_t key, const uint64_t *block) {
  pthread_mutex_lock(&notes_lock);
  struct note **chain = chain_of(owner, key), *found = find(owner, key);
  if (!found || found->owner != owner) {
    struct note *note = found ? found : arena_take(sizeof *note);
    POKE(note->block, memcpy(arena_retake(note->block, *block), block, *block));
    POKE(note->owner, owner);
    if (!found) {
      note->key = key, note->next = *chain;
      POKE(*chain, note);
    }
  }
  pthread_mutex_unlock(&notes_lock);
}
