/* Finds the allocation that an address points into. */
#include "handles.h"

#include <search.h>
#include <stdlib.h>

enum { RECENT = 4 };

struct range {
  uint64_t start, size, ref;
};

struct node {
  struct range range;
  struct node *younger;
  bool in_tree;
};

pthread_mutex_t ranges_lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;
static struct node *oldest, **youngest = &oldest;
static THREAD_LOCAL struct range recent[RECENT];
static THREAD_LOCAL unsigned recent_turn;

/* Ranges that overlap are equal. */
static int compare(const void *left, const void *right) {
  const struct range *a = left, *b = right;
  if (a->start < b->start) return b->start - a->start >= a->size ? -1 : 0;
  return a->start - b->start >= b->size;
}

static void uproot(struct node *node) {
  if (node->in_tree) tdelete(node, &tree, compare);
  node->in_tree = false;
}

static void enqueue(struct node *node) {
  node->younger = NULL;
  *youngest = node;
  youngest = &node->younger;
}

/* A freed range is remembered for as long as its record is. */
static void sweep_one(void) {
  struct node *node = oldest;
  if (!node || !node->younger) return;
  oldest = node->younger;
  if (node->in_tree && record_follow(node->range.ref) != first_records) {
    enqueue(node);
  } else {
    uproot(node);
    free(node);
  }
}

void range_add(struct record *record, uint64_t size) {
  struct node *node = malloc(sizeof *node), **overlap;
  if (!node) return counters_note_loss();
  *node = (struct node){{PEEK(record->handle), size ? size : 1, PEEK(record->ref)}, NULL, true};
  pthread_mutex_lock(&ranges_lock);
  while ((overlap = tsearch(node, &tree, compare)) && *overlap != node) uproot(*overlap);
  enqueue(node);
  sweep_one();
  sweep_one();
  pthread_mutex_unlock(&ranges_lock);
}

struct record *range_find(uint64_t address) {
  for (int i = 0; i < RECENT; i++) {
    if (address - recent[i].start >= recent[i].size) continue;
    struct record *record = record_follow(recent[i].ref);
    if (PEEK(record->state) & LIVE) return record;
  }
  struct range found = {address, 1, REF_UNKNOWN};
  pthread_mutex_lock(&ranges_lock);
  struct node **node = tfind(&found, &tree, compare);
  if (node) found = recent[recent_turn++ % RECENT] = (*node)->range;
  pthread_mutex_unlock(&ranges_lock);
  return record_follow(found.ref);
}
