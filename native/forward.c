/* The rarer turns of a call's path. */
#include "flat.h"

#include <signal.h>
#include <stdlib.h>

THREAD_LOCAL uint64_t call_in_progress;

/* Acts as a breakpoint instruction would: a thread cannot block it, and a crash handler that steps aside and returns,
 * as LLVM's does in PoCL, meets it again. */
static void trap(void) {
  sigset_t only, mask;
  sigemptyset(&only);
  sigaddset(&only, SIGTRAP);
  pthread_sigmask(SIG_UNBLOCK, &only, &mask);
  struct sigaction before, after;
  sigaction(SIGTRAP, NULL, &before);
  raise(SIGTRAP);
  sigaction(SIGTRAP, NULL, &after);
  if (before.sa_handler != after.sa_handler) raise(SIGTRAP);
  pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

void act_on(const struct clearance *clearance, struct call *call) {
  if (clearance->actions & DO_TRAP) trap();
  if (clearance->actions & DO_ABORT) abort();
  if (clearance->actions & DO_SKIP) {
    call->r[REG_RESULT] = 0;
    call->r[REG_STATUS] = (uint32_t)clearance->status;
  }
}

/* Looks among the clearances that are filed under a word of the subject's kernel, and then asks. */
const struct clearance *clear_rarely(struct call *call, unsigned function, uint64_t key, uint64_t detail) {
  const struct kernel *kernel = PEEK(((struct record *)call->r[REG_SUBJECT])->kernel);
  for (int i = FILING_WORDS; kernel && i--;) {
    const struct clearance *found = first_that_holds(call, key, detail ^ kernel->filing[i] << FILING_SHIFT);
    if (found) return found;
  }
  return ask(call, function, key, detail);
}

static void follow_outcome(struct call *call, const struct shape *shape, const struct clearance *before) {
  uint32_t status = call->r[REG_STATUS];
  if (!status && before->after) run_steps(steps_of(before) + before->after, call);
  bool explained = before->actions & DO_EXPLAINED || status == (uint32_t)before->status;
  if (explained && !(before->actions & DO_FOLLOW_UP)) return;
  /* The outcome's hooks run either way; its rules keep quiet about a refusal that has been explained. */
  unsigned phase = explained && status ? PHASE_EXPLAINED : PHASE_OUTCOME;
  const struct clearance *outcome;
  while ((outcome = clear(call, shape, phase))->actions & (DO_REPEAT | DO_GO_ON)) {
    if (outcome->actions & DO_REPEAT) shape->invoke(call);
    else phase = call->r[REG_PHASE];
  }
  act_on(outcome, call);
}

void follow_up(struct call *call, const struct shape *shape, const struct clearance *before) {
  if (call->r[REG_STATUS] || !(before->actions & DO_EACH)) return follow_outcome(call, shape, before);
  const loose64 *handles = (const loose64 *)call->r[shape->list];
  for (uint64_t i = 0, count = call->r[REG_RESULT]; handles && i < count && i < call->r[shape->list - 1]; i++) {
    call->r[REG_RESULT] = handles[i];
    follow_outcome(call, shape, before);
  }
}

int32_t flat_refused(uint64_t kernel, uint32_t index, uint64_t size, const void *value, int32_t status,
                     const struct shape *shape, void *real, void *caller) {
  static const struct clearance clean;
  struct call call = {.real = real, .caller = caller, .r = {kernel, index, size, (uintptr_t)value}};
  call.r[REG_STATUS] = (uint32_t)status;
  follow_up(&call, shape, &clean);
  release_kept(&call);
  return status;
}
