/* Finds the real function behind each way into OpenCL, and puts a stub in front of those that a program looks up. */
#include "shim.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

/* Sanitizers call dlsym while they start, before instrumented code may run. */
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))

typedef void *lookup(void *module, const char *name);
__attribute__((used, visibility("hidden"))) lookup *real_dlsym;

EARLY static lookup *find_dlsym(void) {
  static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"};
  for (int i = 0; i < 3 && !real_dlsym; i++) real_dlsym = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
  return real_dlsym;
}

static int compare_name(const void *name, const void *entry) { return strcmp(name, ((const struct entry_point *)entry)->name); }

static const struct entry_point *entry_named(const char *name) {
  return bsearch(name, entries, entry_count, sizeof *entries, compare_name);
}

/* The function as a loaded module and its dependencies define it. A module that has it is kept loaded. */
static void *defined_by(const char *path, const struct entry_point *entry) {
  void *module = path && *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  void *found = module ? find_dlsym()(module, entry->name) : NULL;
  if (found && found != entry->exported) return found;
  if (module) dlclose(module);
  return NULL;
}

static void *defined_near(void *address, const struct entry_point *entry) {
  Dl_info info;
  struct link_map *module;
  return dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) ? defined_by(module->l_name, entry) : NULL;
}

static void *defined_globally(const struct entry_point *entry) {
  void *found = find_dlsym()(RTLD_NEXT, entry->name);
  if (found) defined_near(found, entry); /* to keep it loaded */
  return found;
}

struct nth_module {
  int index;
  char *path;
};

static int copy_path(struct dl_phdr_info *module, size_t size, void *context) {
  struct nth_module *wanted = context;
  (void)size;
  return wanted->index-- ? 0 : !!(wanted->path = strdup(module->dlpi_name));
}

/* For a caller that is hidden by a tail call. Modules are listed in the order of loading: a loader before its drivers. */
static void *defined_anywhere(const struct entry_point *entry) {
  for (int index = 0;; index++) {
    struct nth_module module = {index, NULL};
    if (!dl_iterate_phdr(copy_path, &module)) return NULL;
    void *found = defined_by(module.path, entry);
    free(module.path);
    if (found) return found;
  }
}

/* What the caller would have been bound to without the shim. Any loader can dispatch any handle, so the first
 * answer serves all callers, except in the calls that list platforms: each loader has its own list. */
void *route_next(unsigned function, void *caller, bool remember) {
  const struct entry_point *entry = &entries[function];
  void *found = defined_globally(entry);
  if (found) remember = true;
  if (!found) found = defined_near(caller, entry);
  if (!found) found = defined_anywhere(entry);
  dlerror();
  if (remember) POKE(next_functions[function], found);
  return found;
}

/* A function for the checker's own queries, from the library that serves the program. */
void *route_beside(unsigned function, void *neighbour) {
  void *found = PEEK(query_functions[function]);
  if (found) return found;
  found = defined_near(neighbour, &entries[function]);
  if (!found) found = route_next(function, NULL, false);
  dlerror();
  POKE(query_functions[function], found);
  return found;
}

/* A loader asks each driver for these. */
static bool is_for_loaders(const char *name) {
  return !strcmp(name, "clGetPlatformInfo") || !strncmp(name, "clGetExtensionFunctionAddress", 29);
}

void *route_wrap(const char *name, void *real) {
  const struct entry_point *entry = real ? entry_named(name) : NULL;
  if (!entry || real == entry->exported) return real;
  void **routes = routed_functions[entry - entries];
  for (int i = 0; i < ROUTES; i++) {
    void *taken = NULL;
    if (real == entry->routed[i]) return real;
    if (__atomic_compare_exchange_n(&routes[i], &taken, real, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) || taken == real)
      return entry->routed[i];
  }
  counters_note_loss();
  return real;
}

/* Both come back in registers. With `handled` false, the real dlsym takes over. */
struct outcome {
  void *address;
  uintptr_t handled;
};

static struct outcome look_up(void *module, const char *name, void *caller) {
  const struct entry_point *entry = entry_named(name);
  if (!entry || (call_in_progress && is_for_loaders(name))) return (struct outcome){NULL, false};
  void *found = real_dlsym(module, name);
  if (found != entry->exported) {
    if (module == RTLD_DEFAULT) return (struct outcome){NULL, false};
    if (found) defined_near(found, entry), dlerror(); /* to keep it loaded, so that its routes are not used up */
    return (struct outcome){route_wrap(name, found), true};
  }
  /* A program that probes for OpenCL must not find the shim in its place. */
  if (defined_globally(entry) || defined_near(caller, entry)) return dlerror(), (struct outcome){found, true};
  return (struct outcome){real_dlsym(RTLD_NEXT, name), true};
}

EARLY __attribute__((used)) struct outcome intercept_dlsym(void *module, const char *name, void *caller) {
  find_dlsym();
  bool is_opencl = name && name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
  return is_opencl && module != RTLD_NEXT ? look_up(module, name, caller) : (struct outcome){NULL, false};
}
