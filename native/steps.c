/* Runs the steps of a clearance; wire.h says what each one does. */
#include "clearances.h"

#include <string.h>

/* Steps read words that another thread may be changing; either value gives a sound verdict. */
#define RACY __attribute__((no_sanitize("thread")))

static uint64_t common_state(const loose64 *handles, uint64_t count) {
  uint64_t state = count ? PEEK(record_find(handles[0])->state) : 0;
  for (uint64_t i = 1; i < count && state; i++)
    if (PEEK(record_find(handles[i])->state) != state) return 0;
  return state;
}

RACY INLINE const struct slot *end_of(const struct kernel *kernel) { return (const void *)kernel + kernel->size; }

RACY INLINE uint64_t gather(const struct kernel *kernel, uint64_t kinds, uint32_t offset) {
  uint64_t bits = 0;
  for (const struct slot *slot = slots_of(kernel), *end = end_of(kernel); slot < end; slot++) {
    if (slot->ref == REF_NO_OBJECT) continue;
    const char *object = (const char *)record_if_held(slot->ref);
    if (unlikely(!object)) return UINT64_MAX;
    if (slot->kind & kinds) bits |= *(const loose64 *)(object + offset);
  }
  return bits;
}

RACY INLINE uint64_t total(const struct kernel *kernel, uint64_t kinds) {
  uint64_t sum = 0;
  for (const struct slot *slot = slots_of(kernel), *end = end_of(kernel); slot < end; slot++)
    if (slot->kind & kinds && slot->ref && __builtin_add_overflow(sum, slot->bytes, &sum)) return UINT64_MAX;
  return sum;
}

static uint64_t *new_block(struct call *call, uint64_t size) {
  uint64_t *block = keep(call, size);
  if (!block) block = arena_take(size); /* the steps that follow cannot do without */
  *(uint64_t *)memset(block, 0, size) = size;
  return block;
}

static void raise_to(uint64_t *peak, uint64_t value) {
  uint64_t seen = PEEK(*peak);
  while (seen < value && !__atomic_compare_exchange_n(peak, &seen, value, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
  }
}

__attribute__((noinline))
static uint64_t put_query(struct call *call, const struct step *step, uint64_t x, uint64_t y) {
  uint16_t third = step->offset;
  struct answer answer;
  query_answer(call, &(struct query){step->offset >> 16, third ? 3 : 2, {x, y, third}}, &answer);
  if (step->op == OP_NAME) return name_counters(&answer);
  return step->op == OP_QUERY ? answer.digest : answer.status ? 0 : *(loose64 *)answer.start;
}

#define X (r[step->a])
#define Y (r[step->b] + step->constant)
#define PLACE (X + step->offset)
#define NAMED(byte) (r[((const uint8_t *)&step->offset)[byte]])
#define RECORD ((struct record *)X)
#define NEXT goto *labels[(++step)->op]
#define GIVE(expression)                                                 \
  if (unlikely((r[step->to] = (uint64_t)(expression)) - step->low > step->span)) return false; \
  NEXT

RACY bool run_steps(const struct step *step, struct call *call) {
  /* A jump from each step lets the processor predict a whole clearance. */
  static const void *const labels[] = {
      [OP_END] = &&end,                 [OP_VALUE] = &&value,             [OP_EITHER] = &&either,
      [OP_LOAD] = &&load,               [OP_LOAD32] = &&load32,           [OP_ADD] = &&add,
      [OP_SUBTRACT] = &&subtract,       [OP_MULTIPLY] = &&multiply,       [OP_DIVIDE] = &&divide,
      [OP_MODULO] = &&modulo,           [OP_AND] = &&both,                [OP_MIX] = &&mixed,
      [OP_AT_MOST] = &&at_most,         [OP_EQUAL] = &&equal,             [OP_FIND] = &&find,
      [OP_FIND_RANGE] = &&find_range,   [OP_FOLLOW] = &&follow,           [OP_HELD] = &&held,
      [OP_COMMON_STATE] = &&common,     [OP_GATHER] = &&gather,           [OP_TOTAL] = &&total,
      [OP_COUNTED] = &&counted,         [OP_SITE] = &&site,               [OP_LENGTH] = &&length,
      [OP_TEXT] = &&text,               [OP_QUERY] = &&query,             [OP_ANSWER] = &&query,
      [OP_NAME] = &&query,              [OP_NOTE] = &&note,               [OP_STORE] = &&store,
      [OP_STORE32] = &&store32,         [OP_INCREASE] = &&increase,       [OP_COUNT] = &&count,
      [OP_PEAK] = &&peak,               [OP_MARK] = &&mark,               [OP_CREATE] = &&create,
      [OP_ADOPT] = &&adopt,             [OP_RESERVE] = &&reserve,         [OP_BLOCK] = &&block,
      [OP_KEEP] = &&keep,               [OP_DESCRIBE] = &&describe,       [OP_SPAN] = &&span,
      [OP_TALLY] = &&tally,             [OP_RETAIN] = &&retain,           [OP_RELEASE] = &&release,
  };
  uint64_t *r = call->r, result;
  goto *labels[step->op];

end: return true;
value: GIVE(Y);
either: GIVE(Y | NAMED(0) | NAMED(1) | NAMED(2) | NAMED(3));
load: GIVE(*(loose64 *)PLACE);
load32: GIVE(*(loose32 *)PLACE);
add:
  if (__builtin_add_overflow(X, Y, &result)) return false;
  GIVE(result);
subtract:
  if (__builtin_sub_overflow(X, Y, &result)) return false;
  GIVE(result);
multiply:
  if (__builtin_mul_overflow(X, Y, &result)) return false;
  GIVE(result);
divide:
  if (!Y) return false;
  GIVE(X / Y);
modulo:
  if (!Y) return false;
  GIVE(Y & (Y - 1) ? X % Y : X & (Y - 1));
both: GIVE(X & Y);
mixed: GIVE(mix(X, Y));
at_most: GIVE(X <= Y);
equal: GIVE(X == Y);
find: GIVE(record_find(X));
find_range: GIVE(range_find(X));
follow: GIVE(record_follow(X));
held: GIVE(record_if_held(*(loose64 *)(X + Y)));
common: GIVE(common_state((const loose64 *)X, Y));
gather: GIVE(gather((const struct kernel *)X, Y, step->offset));
total: GIVE(total((const struct kernel *)X, Y));
counted: GIVE(counters_total(Y));
site:
  if (!call->site) call->site = stack_site(call);
  GIVE(call->site);
length: GIVE(strlen((const char *)X));
text: GIVE(digest_of(0, (const char *)Y, strlen((const char *)Y) + 1));
query: GIVE(put_query(call, step, X, Y));
note: GIVE(note_under(X, Y));

store: *(loose64 *)PLACE = Y; NEXT;
store32: *(loose32 *)PLACE = Y; NEXT;
increase: BUMP(*(uint64_t *)PLACE, Y); NEXT;
count: BUMP(*counter(Y + step->offset), 1); NEXT;
peak: raise_to(counter(Y + step->offset), X); NEXT;
mark:
  if (unlikely(Y & ~PEEK(*counter(PLACE)))) __atomic_or_fetch(counter(PLACE), Y, __ATOMIC_ACQ_REL);
  NEXT;
create: GIVE(record_create(X, Y, call->caller));
adopt: record_adopt(RECORD, (struct record *)Y); NEXT;
reserve: GIVE(record_reserve(RECORD, Y));
block: GIVE(new_block(call, Y));
keep: note_keep(X, Y, (const uint64_t *)r[step->offset]); NEXT;
describe: record_describe(RECORD, (const struct kernel *)Y); NEXT;
span: range_add(RECORD, Y); NEXT;
tally: record_tally(RECORD, Y); NEXT;
retain: record_retain(RECORD); NEXT;
release: record_release(RECORD, call->caller); NEXT;
}
