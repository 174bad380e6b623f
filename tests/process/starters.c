/* Starts itself in each way that the C library offers, with an environment that has nothing of clcheck's. */
#define _GNU_SOURCE
#include "example.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

static int be_child(const char *way) {
  printf("%s:", way);
  for (char **entry = environ; *entry; entry++)
    if (strncmp(*entry, "PWD=", 4) && strncmp(*entry, "SHLVL=", 6) && strncmp(*entry, "_=", 2)) printf(" %s", *entry);
  puts("");
  setenv("OCL_ICD_VENDORS", OCL_ICD_VENDORS, 1), setenv("EXAMPLE_PLATFORM", EXAMPLE_PLATFORM, 1);
  open_device();
  clCreateBuffer(context, 0, 0, NULL, NULL);
  return 0;
}

#define IN_CHILD(split, call, ...)                    \
  do {                                                \
    words[1] = #split "+" #call;                      \
    if (!split()) call(__VA_ARGS__), _exit(1);        \
    wait(NULL);                                       \
  } while (0)

int main(int argc, char **argv) {
  if (argc > 1) return be_child(argv[1]);
  char *self = argv[0], *words[] = {self, NULL, NULL}, *given[] = {"A=it's", NULL}, command[4096];
  IN_CHILD(fork, execve, self, words, given);
  IN_CHILD(vfork, execve, self, words, given);
  IN_CHILD(fork, execvpe, self, words, given);
  IN_CHILD(vfork, execle, self, self, words[1], NULL, given);
  IN_CHILD(fork, fexecve, open(self, O_RDONLY), words, given);
#if __GLIBC_PREREQ(2, 34)
  IN_CHILD(fork, execveat, AT_FDCWD, self, words, given, 0);
#endif
  words[1] = "posix_spawn", posix_spawn(NULL, self, NULL, NULL, words, given), wait(NULL);
  words[1] = "posix_spawnp", posix_spawnp(NULL, self, NULL, NULL, words, given), wait(NULL);

  clearenv();
  IN_CHILD(fork, execv, self, words);
  putenv(given[0]);
  IN_CHILD(vfork, execvp, self, words);
  IN_CHILD(fork, execl, self, self, words[1], NULL);
  IN_CHILD(vfork, execlp, self, self, words[1], NULL);
  snprintf(command, sizeof command, "'%s' \"system's $0\"; exit 5", self);
  int status = system(command);
  snprintf(command, sizeof command, "env -i '%s' popen", self);
  FILE *stream = popen(command, "r");
  fputs(fgets(command, sizeof command, stream), stdout);
  printf("statuses %d %d %d\n", status, pclose(stream), system(NULL));
  printf("failures %d ", execl("/missing", "missing", NULL));
  printf("%d\n", posix_spawn(NULL, "/missing", NULL, NULL, words, given));
}
