/* Keeps the preload across each way to start a program. The C library's functions do not call one another through
 * their symbols, so every one needs a hook of its own. */
#include "environment.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags); /* since glibc 2.34 */

#define HOOKED(F) \
  F(execv) F(execvp) F(execve) F(execvpe) F(fexecve) F(execveat) F(posix_spawn) F(posix_spawnp) F(system) F(popen)
#define DECLARE(name) __typeof__(name) *name;
static struct {
  HOOKED(DECLARE)
} next;

/* Beforehand, since dlsym is not safe after fork or vfork. */
void exec_start(void) {
#define FIND(name) next.name = dlsym(RTLD_NEXT, #name);
  HOOKED(FIND)
  dlerror();
}

struct start {
  enum { BY_PATH, BY_SEARCH, BY_DESCRIPTOR, IN_FOLDER, SPAWN, SPAWN_BY_SEARCH } way;
  const char *path;
  char *const *argv;
  int descriptor, flags;
  pid_t *pid;
  const posix_spawn_file_actions_t *actions;
  const posix_spawnattr_t *attributes;
};

static int start_with(char *const *envp, void *context) {
  const struct start *s = context;
  switch (s->way) {
    case BY_PATH: return next.execve(s->path, s->argv, envp);
    case BY_SEARCH: return next.execvpe(s->path, s->argv, envp);
    case BY_DESCRIPTOR: return next.fexecve(s->descriptor, s->argv, envp);
    case SPAWN: return next.posix_spawn(s->pid, s->path, s->actions, s->attributes, s->argv, envp);
    case SPAWN_BY_SEARCH: return next.posix_spawnp(s->pid, s->path, s->actions, s->attributes, s->argv, envp);
    case IN_FOLDER:
      if (next.execveat) return next.execveat(s->descriptor, s->path, s->argv, envp, s->flags);
  }
  errno = ENOSYS;
  return -1;
}

static int start(char *const *envp, struct start how) {
  process_start();
  return environment_lend(envp, start_with, &how);
}

static bool own_is_lacking(void) {
  process_start();
  return environment_is_lacking(environ);
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[]) {
  return start(envp, (struct start){.way = BY_PATH, .path = path, .argv = argv});
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[]) {
  return start(envp, (struct start){.way = BY_SEARCH, .path = file, .argv = argv});
}

EXPORT int fexecve(int descriptor, char *const argv[], char *const envp[]) {
  return start(envp, (struct start){.way = BY_DESCRIPTOR, .descriptor = descriptor, .argv = argv});
}

EXPORT int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags) {
  return start(envp, (struct start){IN_FOLDER, path, argv, .descriptor = folder, .flags = flags});
}

EXPORT int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
  return start(envp, (struct start){SPAWN, path, argv, .pid = pid, actions, attributes});
}

EXPORT int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                        const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
  return start(envp, (struct start){SPAWN_BY_SEARCH, file, argv, .pid = pid, actions, attributes});
}

/* While nothing is lacking, a user's own preload gets the very call that the program made. */
EXPORT int execv(const char *path, char *const argv[]) {
  return own_is_lacking() ? execve(path, argv, environ) : next.execv(path, argv);
}

EXPORT int execvp(const char *file, char *const argv[]) {
  return own_is_lacking() ? execvpe(file, argv, environ) : next.execvp(file, argv);
}

static int start_listed(int way, bool lists_environment, const char *path, const char *first, va_list rest) {
  va_list counted;
  va_copy(counted, rest);
  size_t count = 0;
  for (const char *each = first; each; each = va_arg(counted, char *)) count++;
  va_end(counted);
  char *argv[count + 1];
  argv[0] = (char *)first;
  for (size_t i = 1; i <= count; i++) argv[i] = va_arg(rest, char *);
  char *const *envp = lists_environment ? va_arg(rest, char *const *) : environ;
  return start(envp, (struct start){.way = way, .path = path, .argv = argv});
}

#define LISTED(name, way, lists_environment)                              \
  EXPORT int name(const char *path, const char *first, ...) {             \
    va_list rest;                                                         \
    va_start(rest, first);                                                \
    int result = start_listed(way, lists_environment, path, first, rest); \
    va_end(rest);                                                         \
    return result;                                                        \
  }
LISTED(execl, BY_PATH, false)
LISTED(execlp, BY_SEARCH, false)
LISTED(execle, BY_PATH, true)

/* system and popen take no environment, so their shell starts another with the lent part. */
struct script {
  const char *command;
  char *text;
};

static void write_word(FILE *stream, const char *word) {
  fputs(" '", stream);
  for (; *word; word++) *word == '\'' ? fputs("'\\''", stream) : fputc(*word, stream);
  fputc('\'', stream);
}

static int write_script(char *const *environment, void *context) {
  struct script *script = context;
  size_t size;
  FILE *stream = open_memstream(&script->text, &size);
  if (!stream) return -1;
  fputs("export", stream);
  for (char *const *entry = environment_lent_part(environment); *entry; entry++) write_word(stream, *entry);
  fputs("; exec /bin/sh -c", stream);
  write_word(stream, script->command);
  fputs(" sh", stream);
  return fclose(stream);
}

/* NULL if the command can run as it is. */
static char *script_for(const char *command) {
  struct script script = {command, NULL};
  if (own_is_lacking() && command) environment_lend(environ, write_script, &script);
  return script.text;
}

EXPORT int system(const char *command) {
  char *script = script_for(command);
  int status = next.system(script ? script : command);
  free(script);
  return status;
}

EXPORT FILE *popen(const char *command, const char *mode) {
  char *script = script_for(command);
  FILE *stream = next.popen(script ? script : command, mode);
  free(script);
  return stream;
}
