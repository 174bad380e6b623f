/* Finds the real function behind each way into OpenCL, and puts a stub in front of those that a program looks up. */
#include "routes.h"

#include <stdlib.h>
#include <string.h>

static int compare_name(const void *name, const void *entry) {
  return strcmp(name, ((const struct entry_point *)entry)->name);
}

const struct entry_point *entry_named(const char *name) {
  return bsearch(name, entries, entry_count, sizeof *entries, compare_name);
}

static void *find(void *handle, const struct entry_point *entry, const char *version) {
  /* Not a tail call, or RTLD_NEXT would not start from the shim. */
  void *volatile found = lookup_of_libc(version ? DLVSYM : DLSYM)(handle, entry->name, version);
  return found;
}

/* The function as a loaded module and its dependencies define it. */
static void *defined_by(const char *path, const struct entry_point *entry, const char *version) {
  void *handle = path && *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  void *found = handle ? find(handle, entry, version) : NULL;
  if (handle) dlclose(handle);
  return found == entry->exported ? NULL : found;
}

void *defined_near(void *address, const struct entry_point *entry, const char *version) {
  struct link_map *module = module_at(address);
  return module ? defined_by(module->l_name, entry, version) : NULL;
}

/* Leaves dlerror as a program's own lookup would. */
void *defined_globally(const struct entry_point *entry, const char *version) { return find(RTLD_NEXT, entry, version); }

struct nth_module {
  int index;
  char *path;
};

static int copy_path(struct dl_phdr_info *module, size_t size, void *context) {
  struct nth_module *wanted = context;
  (void)size;
  return wanted->index-- ? 0 : !!(wanted->path = strdup(module->dlpi_name));
}

/* For a caller that a tail call hides. Modules are listed in the order of loading: a loader before its drivers. */
static void *defined_anywhere(const struct entry_point *entry) {
  for (int index = 0;; index++) {
    struct nth_module module = {index, NULL};
    if (!dl_iterate_phdr(copy_path, &module)) return NULL;
    void *found = defined_by(module.path, entry, NULL);
    free(module.path);
    if (found) return found;
  }
}

/* The code of the libraries that the stubs forward to: loaders, and wrappers such as tracers. */
static struct code {
  uintptr_t start, size;
} behind[4 * ROUTES];
static unsigned behind_count;

static bool is_behind(void *address) {
  for (unsigned i = 0; i < PEEK(behind_count) && i < sizeof behind / sizeof *behind; i++) {
    uintptr_t size = PEEK(behind[i].size); /* written last */
    if (size && (uintptr_t)address - behind[i].start < size) return true;
  }
  return false;
}

static int note_code(struct dl_phdr_info *module, size_t size, void *function) {
  (void)size;
  for (const ElfW(Phdr) *each = module->dlpi_phdr; each < module->dlpi_phdr + module->dlpi_phnum; each++) {
    uintptr_t start = module->dlpi_addr + each->p_vaddr;
    if (each->p_type != PT_LOAD || (uintptr_t)function - start >= each->p_memsz) continue;
    unsigned index = BUMP(behind_count, 1) - 1;
    if (index < sizeof behind / sizeof *behind) behind[index].start = start, POKE(behind[index].size, each->p_memsz);
    return true;
  }
  return false;
}

/* Its library stays loaded from now on, since the stubs keep its addresses. */
void route_leads_to(void *function) {
  struct link_map *module = function && !is_behind(function) ? module_at(function) : NULL;
  if (!module || !*module->l_name) return;
  if (dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD)) dl_iterate_phdr(note_code, function);
}

/* Whether a call that comes during another is a wrapper's, and not a callback's. A wrapper may use objects that the
 * shim has yet to see. One that hands on the checker's query with a tail call seems to call from the shim. */
bool route_is_passed_back(void *caller, bool is_query) {
  __attribute__((visibility("hidden"))) extern const char __ehdr_start[]; /* the shim's code lies before its data */
  bool is_shim = (uintptr_t)caller >= (uintptr_t)__ehdr_start && (uintptr_t)caller < (uintptr_t)behind;
  return is_behind(caller) || (is_query && is_shim);
}

/* What the caller would have been bound to without the shim. Any loader can dispatch any handle, so the first
 * answer serves all callers, except in the calls that list platforms: each loader has its own list. */
void *route_next(unsigned function, void *caller, bool remember) {
  const struct entry_point *entry = &entries[function];
  void *found = defined_globally(entry, NULL);
  if (found) remember = true;
  if (!found) found = defined_near(caller, entry, NULL);
  if (!found) found = defined_anywhere(entry);
  route_leads_to(found);
  dlerror();
  if (remember) POKE(next_functions[function], found);
  return found;
}

/* A function for the checker's own queries, from the library that serves the program. */
void *route_beside(unsigned function, void *neighbour) {
  void *found = PEEK(query_functions[function]);
  if (found) return found;
  /* An extension function lies in its driver, which could not answer for another's objects. */
  if (is_behind(neighbour)) found = defined_near(neighbour, &entries[function], NULL);
  if (!found) found = route_next(function, NULL, false);
  route_leads_to(found);
  dlerror();
  POKE(query_functions[function], found);
  return found;
}

void *route_wrap(const char *name, void *real) {
  const struct entry_point *entry = real ? entry_named(name) : NULL;
  if (!entry || real == entry->exported) return real;
  void **routes = routed_functions[entry - entries];
  for (int i = 0; i < ROUTES; i++) {
    void *taken = NULL;
    if (real == entry->routed[i]) return real;
    __atomic_compare_exchange_n(&routes[i], &taken, real, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    if (!taken || taken == real) return entry->routed[i];
  }
  counters_note_loss();
  return real;
}
