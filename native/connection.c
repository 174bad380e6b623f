/* The way to the checker, and what happens when there is none. Each question has a connection of its own, so there is
 * no descriptor for the program to close or inherit, no lock to wait for, and a dead checker shows at once. */
#include "environment.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

pthread_mutex_t limit_lock = PTHREAD_MUTEX_INITIALIZER;

static int new_socket(void) { return syscall(SYS_socket, AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0); }

/* A program that has used up its descriptors can mostly be lent one more. */
static int socket_beyond_limit(void) {
  int channel = -1;
  struct rlimit limit;
  pthread_mutex_lock(&limit_lock);
  if (!getrlimit(RLIMIT_NOFILE, &limit) &&
      !setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max})) {
    channel = new_socket();
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  pthread_mutex_unlock(&limit_lock);
  return channel;
}

/* Another thread may write to a standard descriptor that is closed. */
static int above_standard(int channel) {
  int moved = channel >= 0 && channel <= STDERR_FILENO ? syscall(SYS_fcntl, channel, F_DUPFD_CLOEXEC, 3) : -1;
  if (moved < 0) return channel;
  syscall(SYS_close, channel);
  return moved;
}

/* A checker that runs as root hears from a process that has changed its user, so that it can name what it refuses. */
static bool is_trusted(int channel) {
  struct ucred peer;
  socklen_t size = sizeof peer;
  return !getsockopt(channel, SOL_SOCKET, SO_PEERCRED, &peer, &size) && (peer.uid == geteuid() || !peer.uid);
}

/* This needs no descriptor and no network. If the checker is dead and its id in use again, SIGURG does no harm. */
static void signal_loss(void) {
  const char *dash = strchr(environment_channel(), '-');
  pid_t checker = dash ? atoi(dash + 1) : 0;
  if (checker > 0) sigqueue(checker, SIGURG, (union sigval){0});
}

int connection_open(void) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  size_t length = strlen(strcpy(address.sun_path + 1, environment_channel()));
  int channel = new_socket();
  channel = above_standard(channel < 0 && errno == EMFILE ? socket_beyond_limit() : channel);
  if (channel >= 0) {
    length += offsetof(struct sockaddr_un, sun_path) + 1;
    if (!SYSTEM(SYS_connect, channel, &address, length) && is_trusted(channel)) return channel;
    syscall(SYS_close, channel);
  }
  signal_loss();
  return -1;
}

static void say(const char *line) {
  sigset_t pipe_signal, before;
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &pipe_signal, &before);
  if (SYSTEM(SYS_write, STDERR_FILENO, line, strlen(line)) < 0 && errno == EPIPE)
    sigtimedwait(&pipe_signal, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void connection_report_loss(void) {
  if (PEEK(counters)) counters_note_loss();
  else signal_loss();
  char line[96];
  snprintf(line, sizeof line, "clcheck: process %d cannot reach the checker and goes on unchecked\n", getpid());
  say(line);
}
