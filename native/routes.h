/* What linker.c, routes.c and lookups.c share, and what the generated stubs need of them. */
#ifndef CLCHECK_ROUTES_H
#define CLCHECK_ROUTES_H
#include "shim.h"

#include <dlfcn.h>
#include <link.h>

#pragma GCC visibility push(hidden)

/* Sanitizers call dlsym while they start, before instrumented code may run. */
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))

/* linker.c */
enum lookup { DLSYM, DLVSYM };
typedef void *lookup_function(void *handle, const char *name, const char *version); /* dlsym ignores the version */
struct link_map *module_at(const void *address);
lookup_function *lookup_of_libc(enum lookup which);
lookup_function *lookup_after_shim(enum lookup which);

/* routes.c; a version may be NULL */
const struct entry_point *entry_named(const char *name);
void *defined_near(void *address, const struct entry_point *entry, const char *version);
void *defined_globally(const struct entry_point *entry, const char *version);
void route_leads_to(void *function);
bool route_is_passed_back(void *caller, bool is_query);

#pragma GCC visibility pop
#endif
