"""A question gives up its turn while the driver answers an errand, so no other lock may be held across one."""

from harness import check, compile_main

BEFORE = """
#include <pthread.h>
static void *probe(void *unused) {
  size_t value;
  for (int i = 0; i < 300; i++) clGetDeviceInfo(device, 0x4031, sizeof value, &value, NULL);
  return unused;
}
"""
BODY = """
pthread_t threads[4];
for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, probe, NULL);
for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
"""


def test_threads_whose_questions_need_the_same_errand(tmp_path):
    run = check(tmp_path, compile_main(tmp_path, BODY, before=BEFORE), "--no-clearances")
    assert (run.status, list(run.summary["counts"].values())) == (0, [1200])
