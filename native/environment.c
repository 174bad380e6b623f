/* The variables that tie a process to its run. A child that is started without them gets them all the same, and hides
 * them again, so that it sees the environment that its parent chose. This runs after vfork, so it takes no lock and
 * no memory but the stack. */
#include "environment.h"

#include <string.h>
#include <unistd.h>

static const char PRELOAD[] = "LD_PRELOAD=", CHANNEL[] = "CLCHECK_CHANNEL=", SHIM[] = "CLCHECK_SHIM=";
static const char SCOPE[] = "CLCHECK_SCOPE=";
static const char CARRIED[] = "CLCHECK_CARRIED="; /* marks such a child, and holds its own LD_PRELOAD entry */

/* Copies of whole entries, since a program may clear its environment or write over it. */
static char channel[sizeof CHANNEL + CHANNEL_NAME_SIZE], shim[sizeof SHIM + 4096];
static char first_scope[sizeof SCOPE + SCOPE_SIZE];

static bool is_named(const char *entry, const char *name) { return !strncmp(entry, name, strlen(name)); }

/* The last one, which is what the dynamic linker goes by; or an empty string. */
static char *entry_named(char *const *environment, const char *name) {
  char *found = "";
  for (; environment && *environment; environment++)
    if (is_named(*environment, name)) found = *environment;
  return found;
}

static const char *value_of(const char *entry) { return *entry ? strchr(entry, '=') + 1 : entry; }

static bool is_ours(const char *entry) {
  return is_named(entry, PRELOAD) || is_named(entry, CHANNEL) || is_named(entry, SHIM) || is_named(entry, SCOPE) ||
         is_named(entry, CARRIED);
}

static char **copy_others(char **to, char *const *from) {
  for (; from && *from; from++)
    if (!is_ours(*from)) *to++ = *from;
  return to;
}

static void hide_ours(char *own_preload) {
  char **end = copy_others(environ, environ);
  if (is_named(own_preload, PRELOAD)) *end++ = own_preload;
  while (*end) *end++ = NULL;
}

void environment_start(void) {
  strncat(channel, entry_named(environ, CHANNEL), sizeof channel - 1);
  strncat(shim, entry_named(environ, SHIM), sizeof shim - 1);
  strncat(first_scope, entry_named(environ, SCOPE), sizeof first_scope - 1);
  char *carried = entry_named(environ, CARRIED);
  if (*carried) hide_ours(carried + strlen(CARRIED));
}

const char *environment_channel(void) { return value_of(channel); }

static char *scope_entry(void) {
  char *entry = entry_named(environ, SCOPE);
  return *entry || *entry_named(environ, CHANNEL) ? entry : first_scope;
}

const char *environment_scope(void) { return value_of(scope_entry()); }

static bool lists_shim(const char *list) {
  const char *path = value_of(shim);
  for (size_t length; *list; list += length + !!list[length])
    if ((length = strcspn(list, ": ")) == strlen(path) && !strncmp(list, path, length)) return true;
  return false;
}

bool environment_is_lacking(char *const *environment) {
  if (!*environment_channel() || !*shim) return false;
  const char *given = entry_named(environment, CHANNEL);
  if (*given && strcmp(given, channel)) return false; /* for a run within this one, or on purpose for none */
  return !*given || !*entry_named(environment, SHIM) || !lists_shim(value_of(entry_named(environment, PRELOAD)));
}

int environment_lend(char *const *environment, borrower *use, void *context) {
  if (!environment_is_lacking(environment)) return use(environment, context);
  size_t count = 0;
  while (environment && environment[count]) count++;
  const char *own = entry_named(environment, PRELOAD);
  char *entries[count + 6], preload[sizeof PRELOAD + strlen(shim) + strlen(own)], carried[sizeof CARRIED + strlen(own)];
  char *end = stpcpy(preload, PRELOAD);
  if (!lists_shim(value_of(own))) end = stpcpy(stpcpy(end, value_of(shim)), *value_of(own) ? ":" : "");
  strcpy(end, value_of(own));
  strcpy(stpcpy(carried, CARRIED), own);

  char *scope = *entry_named(environment, SCOPE) ? entry_named(environment, SCOPE) : scope_entry();
  char *ours[] = {preload, carried, channel, shim, *scope ? scope : NULL, NULL};
  memcpy(copy_others(entries, environment), ours, sizeof ours);
  return use(entries, context);
}

char *const *environment_lent_part(char *const *environment) {
  while (*environment && !is_ours(*environment)) environment++;
  return environment;
}
