/* Answers a program's dlsym or dlvsym for an OpenCL function with a stub that stands in front of it. */
#include "routes.h"

#include <string.h>

/* Both come back in registers. Unless it is the answer, the address is a lookup function to jump to. */
struct outcome {
  void *address;
  uintptr_t is_answer;
};

static const struct outcome not_ours;

static struct outcome answer(void *address) { return (struct outcome){address, true}; }

static struct outcome stub_for(void *found, const struct entry_point *entry) {
  route_leads_to(found);
  dlerror();
  return answer(route_wrap(entry->name, found));
}

/* A loader asks each driver for these. */
static bool is_for_loaders(const char *name) {
  return !strcmp(name, "clGetPlatformInfo") || !strncmp(name, "clGetExtensionFunctionAddress", 29);
}

static struct outcome look_in_module(void *handle, const struct entry_point *entry, const char *version) {
  void *found = lookup_after_shim(version ? DLVSYM : DLSYM)(handle, entry->name, version);
  if (!found) return answer(NULL);
  if (found != entry->exported) return stub_for(found, entry);
  /* The handle is the main program's. One that probes for OpenCL must not find the shim in its place. */
  return answer(defined_globally(entry, NULL) ? found : NULL);
}

static struct outcome look_globally(const struct entry_point *entry, const char *version, void *caller) {
  /* The shim's symbols have no version, so only dlsym finds them. One that comes before them leads to them. */
  if (!version && lookup_of_libc(DLSYM)(RTLD_DEFAULT, entry->name, NULL) != entry->exported) return not_ours;
  void *near = defined_near(caller, entry, version), *global = defined_globally(entry, version);
  if (global && !version) return answer(entry->exported);
  return global || near ? stub_for(global ? global : near, entry) : answer(NULL);
}

static struct outcome look_after(const struct entry_point *entry, const char *version, void *caller) {
  struct link_map *module = module_at(caller);
  if (module && !*module->l_name) return look_globally(entry, version, caller);
  /* A library that has the function itself is a wrapper, and the call that it passes on has been seen. */
  void *found = defined_near(caller, entry, version);
  return found && module_at(found) != module ? stub_for(found, entry) : not_ours;
}

static struct outcome look_up(void *handle, const char *name, const char *version, void *caller) {
  const struct entry_point *entry = entry_named(name);
  if (!entry || (call_in_progress && is_for_loaders(name))) return not_ours;
  if (handle == RTLD_NEXT) return look_after(entry, version, caller);
  if (handle == RTLD_DEFAULT) return look_globally(entry, version, caller);
  return look_in_module(handle, entry, version);
}

EARLY static struct outcome intercept(void *handle, const char *name, const char *version, void *caller) {
  bool is_opencl = name && name[0] == 'c' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
  struct outcome outcome = {NULL, false};
  if (is_opencl) outcome = look_up(handle, name, version, caller);
  return outcome.is_answer ? outcome : (struct outcome){(void *)lookup_after_shim(version ? DLVSYM : DLSYM), false};
}

EARLY __attribute__((used)) struct outcome intercept_dlsym(void *handle, const char *name, void *unset, void *caller) {
  (void)unset;
  return intercept(handle, name, NULL, caller);
}

EARLY __attribute__((used)) struct outcome intercept_dlvsym(void *handle, const char *name, const char *version,
                                                            void *caller) {
  return intercept(handle, name, version, caller);
}
