/* Zeroed memory that is never given back, so that readers need no lock. It stays off the heap, where the
 * program's leak checker would see it. */
#include "shim.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { BLOCK = 1 << 18, LINE = 64 };

pthread_mutex_t arena_lock = PTHREAD_MUTEX_INITIALIZER;
static char *unused;
static size_t left;

static void *map(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED) return memory;
  perror("clcheck");
  abort();
}

void *arena_take(size_t size) {
  size = (size + LINE - 1) & -(size_t)LINE;
  if (size >= BLOCK / 4) return map(size);
  pthread_mutex_lock(&arena_lock);
  if (size > left) unused = map(left = BLOCK);
  void *taken = unused;
  unused += size;
  left -= size;
  pthread_mutex_unlock(&arena_lock);
  return taken;
}

/* `old` is NULL or came from here. It serves again if it has the room, which the word before it holds. */
void *arena_retake(void *old, size_t size) {
  if (likely(old && size <= ((size_t *)old)[-1])) return old;
  size_t whole = LINE, *taken;
  while (whole - sizeof *taken < size) whole *= 2;
  *(taken = arena_take(whole)) = whole - sizeof *taken;
  return taken + 1;
}
