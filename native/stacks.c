/* Takes the calling thread's stack: as text for a finding, and as a hash that tells call sites apart. */
#include "environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <unwind.h>

enum { DEEPEST = 48, SITE_FRAMES = 12, SITES = 32 };

struct trace {
  void *caller;
  int count, most;
  uintptr_t below; /* the top of the frame last seen */
  uintptr_t addresses[DEEPEST];
  const uintptr_t *slots[DEEPEST]; /* where each return address lies on the stack */
};

__attribute__((no_sanitize("address", "thread"))) static const uintptr_t *slot_of(uintptr_t address, uintptr_t bottom,
                                                                               uintptr_t top) {
  if (top - bottom > 1 << 20) return NULL; /* another stack, as in a signal handler */
  for (const uintptr_t *slot = (const uintptr_t *)top - 1; (uintptr_t)slot >= bottom; slot--)
    if (*slot == address) return slot;
  return NULL;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context) {
  struct trace *trace = context;
  uintptr_t address = _Unwind_GetIP(frame), top = _Unwind_GetCFA(frame), bottom = trace->below;
  trace->below = top;
  if (!address) return _URC_END_OF_STACK;
  if (!trace->count && address != (uintptr_t)trace->caller) return _URC_NO_REASON; /* still in the shim */
  trace->slots[trace->count] = slot_of(address, bottom, top);
  trace->addresses[trace->count++] = address;
  return trace->count < trace->most ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void unwind(struct trace *trace, const struct call *call, int most) {
  *trace = (struct trace){.caller = call->caller, .most = most};
  _Unwind_Backtrace(add_frame, trace);
  if (!trace->count) trace->addresses[trace->count++] = (uintptr_t)call->caller;
}

/* Unwinding takes microseconds. A thread that is at the same depth, with the same return addresses in the same
 * places, is at the same site, and that takes nanoseconds to see. */
struct site {
  const void *depth;
  uint64_t hash;
  int count;
  uintptr_t addresses[SITE_FRAMES];
  const uintptr_t *slots[SITE_FRAMES];
};

struct sites {
  unsigned turn;
  struct site known[SITES];
};

static pthread_key_t sites_key;

static void create_key(void) { pthread_key_create(&sites_key, free); }

static struct sites *own_sites(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  struct sites *sites = pthread_getspecific(sites_key);
  if (!sites) pthread_setspecific(sites_key, sites = calloc(1, sizeof *sites));
  return sites;
}

__attribute__((no_sanitize("address", "thread"))) static bool is_at(const struct site *site) {
  for (int i = 0; i < site->count; i++)
    if (*site->slots[i] != site->addresses[i]) return false;
  return true;
}

__attribute__((noinline)) static uint64_t native_site(const struct call *call) {
  const void *depth = __builtin_frame_address(0);
  struct sites *sites = own_sites();
  for (int i = 0; sites && i < SITES; i++)
    if (sites->known[i].depth == depth && is_at(&sites->known[i])) return sites->known[i].hash;
  struct trace trace;
  unwind(&trace, call, SITE_FRAMES);
  struct site site = {.depth = depth, .count = trace.count};
  for (int i = 0; i < trace.count; i++) {
    site.hash = mix(site.hash, site.addresses[i] = trace.addresses[i]);
    if (!(site.slots[i] = trace.slots[i])) site.depth = NULL;
  }
  if (sites && site.depth) sites->known[sites->turn++ % SITES] = site;
  return site.hash;
}

static void hash_python_frame(void *hash, const char *file, const char *function, int line) {
  (void)function;
  *(uint64_t *)hash = mix(mix_text(*(uint64_t *)hash, file), line);
}

uint64_t stack_site(const struct call *call) {
  uint64_t hash = native_site(call);
  python_visit_frames(hash_python_frame, &hash);
  /* Only a Python host changes its scope, from one test to the next. That holds for its native threads too. */
  if (python_is_host()) hash = mix_text(hash, environment_scope());
  return hash | 1;
}

/* Frames as text: five fields each, all ended by a NUL. */
struct text {
  char *end;
  size_t room;
};

static void write_frame(struct text *text, char kind, const char *path, const char *name, size_t at, size_t offset) {
  size_t size = snprintf(text->end, text->room, "%c%c%s%c%s%c%zu%c%zu", kind, 0, path, 0, name, 0, at, 0, offset) + 1;
  if (size > text->room) return;
  text->end += size;
  text->room -= size;
}

static void write_python_frame(void *text, const char *file, const char *function, int line) {
  write_frame(text, 'p', file, function, line < 0 ? 0 : line, 0);
}

static void write_native_frame(struct text *text, uintptr_t address) {
  Dl_info info;
  struct link_map *module;
  /* The call is one byte back: the return address may be on the next line, or in the next function. */
  if (!dladdr1((void *)(address - 1), &info, (void **)&module, RTLD_DL_LINKMAP))
    return write_frame(text, 'n', "", "", 0, 0);
  char *path = realpath(*module->l_name ? module->l_name : "/proc/self/exe", NULL);
  write_frame(text, 'n', path ? path : info.dli_fname, info.dli_sname ? info.dli_sname : "",
              address - 1 - module->l_addr, info.dli_sname ? address - (uintptr_t)info.dli_saddr : 0);
  free(path);
}

size_t stack_describe(const struct call *call, uint64_t only_address, char *start, size_t room) {
  struct text text = {start, room};
  if (only_address) {
    write_native_frame(&text, only_address);
  } else {
    struct trace trace;
    unwind(&trace, call, DEEPEST);
    for (int i = 0; i < trace.count; i++) write_native_frame(&text, trace.addresses[i]);
    python_look_for_interpreter();
    python_visit_frames(write_python_frame, &text);
  }
  return text.end - start;
}
