/* Asks the checker about a call. */
#include "clearances.h"
#include "environment.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static bool gave_up;
static const struct clearance unchecked = {.actions = DO_EXPLAINED};

void *keep(struct call *call, size_t size) {
  struct kept *kept = malloc(sizeof *kept + size);
  if (!kept) return NULL;
  kept->next = call->kept;
  call->kept = kept;
  return kept->data;
}

void release_kept(struct call *call) {
  for (struct kept *next; call->kept; call->kept = next) {
    next = call->kept->next;
    free(call->kept);
  }
}

static bool send_parts(int channel, const void *head, size_t head_size, const void *data, size_t size) {
  struct iovec parts[] = {{(void *)head, head_size}, {(void *)data, size}};
  struct msghdr message = {.msg_iov = parts, .msg_iovlen = 2};
  return SYSTEM(SYS_sendmsg, channel, &message, MSG_NOSIGNAL) >= 0;
}

/* The kernel does the reading, so a wild address gives an error and no crash. */
static bool send_memory(int channel, uint64_t address, uint64_t size) {
  static const uint64_t readable = 1, unreadable = 0;
  return send_parts(channel, &readable, sizeof readable, (void *)address, size) ||
         (errno == EFAULT && send_parts(channel, &unreadable, sizeof unreadable, NULL, 0));
}

static ssize_t receive(int channel, struct request *request) {
  union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
  } control = {0};
  struct iovec whole = {request, MESSAGE_SIZE};
  struct msghdr message = {.msg_iov = &whole, .msg_iovlen = 1};
  message.msg_control = &control;
  message.msg_controllen = sizeof control;
  ssize_t size = SYSTEM(SYS_recvmsg, channel, &message, MSG_CMSG_CLOEXEC);
  if (size > 0 && message.msg_controllen) {
    int descriptor;
    memcpy(&descriptor, CMSG_DATA(&control.header), sizeof descriptor);
    counters_map(descriptor);
    syscall(SYS_close, descriptor);
  }
  return size - (ssize_t)sizeof *request;
}

static const struct clearance *accept_verdict(struct call *call, const struct request *verdict, size_t size) {
  const char *data = (const char *)(verdict + 1);
  struct clearance *once = keep(call, verdict->a);
  if (!once || !PEEK(counters)) return NULL;
  if (size > verdict->a) clearance_add((const struct clearance *)(data + verdict->a), size - verdict->a);
  memcpy(once, data, verdict->a);
  run_steps(steps_of(once), call);
  return once;
}

static const struct clearance *converse(int channel, struct call *call, struct request *request, uint64_t *reply) {
  for (ssize_t size; (size = receive(channel, request)) >= 0;) {
    if (request->verb == VERB_COUNTERS) continue;
    if (request->verb == VERB_VERDICT) return accept_verdict(call, request, size);
    if (request->verb == VERB_READ) {
      if (!send_memory(channel, request->a, request->b)) break;
      continue;
    }
    struct iovec data = run_errand(call, request, size, reply);
    if (!send_parts(channel, reply, sizeof *reply, data.iov_base, data.iov_len)) break;
  }
  return NULL;
}

/* One missed call leaves the records wrong, so the process goes on wholly unchecked, and says so. */
static void give_up(void) {
  if (__atomic_exchange_n(&gave_up, true, __ATOMIC_ACQ_REL)) return;
  clearances_drop();
  connection_report_loss();
}

/* A program mostly starts by listing platforms, while the checker is still starting. The drivers can load meanwhile. */
static void load_drivers_once(const struct call *call, unsigned function) {
  static bool has_asked;
  if (__atomic_exchange_n(&has_asked, true, __ATOMIC_ACQ_REL) || strcmp(entries[function].name, "clGetPlatformIDs"))
    return;
  ((int32_t(*)(uint32_t, void *, uint32_t *))call->real)(0, NULL, &(uint32_t){0});
}

const struct clearance *ask(struct call *call, unsigned function, uint64_t key, uint64_t detail) {
  process_start();
  if (PEEK(gave_up) || !*environment_channel()) return &unchecked;
  int errno_before = errno;
  load_drivers_once(call, function);
  struct question question = {.process = process_token, .call = (uintptr_t)call,
                              .key = key, .detail = detail, .subject_state = key >> KEY_STATE_SHIFT,
                              .history = (uintptr_t)obituaries, .function = function,
                              .phase = key % (1 << PHASE_BITS), .needs_counters = !PEEK(counters)};
  memcpy(question.registers, call->r, sizeof question.registers);
  strncat(question.scope, environment_scope(), sizeof question.scope - 1);

  const struct clearance *verdict = NULL;
  char *buffers = malloc(2 * MESSAGE_SIZE);
  int channel = connection_open();
  if (buffers && channel >= 0 &&
      send_parts(channel, &question, sizeof question, (void *)call->r[REG_SUBJECT], sizeof(struct record)))
    verdict = converse(channel, call, (struct request *)buffers, (uint64_t *)(buffers + MESSAGE_SIZE));
  if (channel >= 0) syscall(SYS_close, channel);
  free(buffers);
  if (!verdict) give_up();
  errno = errno_before;
  return verdict ? verdict : &unchecked;
}
