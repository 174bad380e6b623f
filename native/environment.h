/* The variables that tie a process to its run. */
#ifndef CLCHECK_ENVIRONMENT_H
#define CLCHECK_ENVIRONMENT_H
#include "shim.h"

#pragma GCC visibility push(hidden)

enum { CHANNEL_NAME_SIZE = 64 };

void environment_start(void);
const char *environment_channel(void);
const char *environment_scope(void);

/* Whether a child with this environment would leave the run. */
bool environment_is_lacking(char *const *environment);

/* Calls `use` with the environment, or if it is lacking with a mended copy, which ends with the lent part. */
typedef int borrower(char *const *environment, void *context);
int environment_lend(char *const *environment, borrower *use, void *context);
char *const *environment_lent_part(char *const *environment);

#pragma GCC visibility pop
#endif
