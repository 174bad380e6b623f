"""The names, descriptions and sources that are kept of kernels: when they run out, go stale or are lost."""

import pytest
from harness import check, compile_main
from hosts.workloads import compile_library

LONG_NAMES = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
static int made;
int clGetKernelInfo(void *kernel, unsigned name, size_t room, char *value, size_t *size) {
  if (name != 0x1190) /* CL_KERNEL_FUNCTION_NAME */
    return ((__typeof__(clGetKernelInfo) *)dlsym(RTLD_NEXT, __func__))(kernel, name, room, value, size);
  if (size) *size = 1 << 20;
  if (value) sprintf(value, "k%d", made);
  return 0;
}
void *clCreateKernel(void *program, char *name, int *status) {
  made++;
  return ((__typeof__(clCreateKernel) *)dlsym(RTLD_NEXT, __func__))(program, name, status);
}
"""


@pytest.mark.parametrize(("count", "status"), [(10, 0), (11, 125)])
def test_names_past_the_limit_fail_the_run(tmp_path, count, status):
    source = " ".join(f"kernel void k{index}() {{}}" for index in range(11))
    body = f"""
    cl_program program = program_from("{source}", "");
    for (char i = 0, name[9]; i < {count}; i++) sprintf(name, "k%d", i), clCreateKernel(program, name, NULL);
    """
    run = check(tmp_path, compile_main(tmp_path, body), env={"LD_PRELOAD": str(compile_library(tmp_path, LONG_NAMES))})
    assert (run.status, "80,000 names of kernels, or 10 MiB" in run.stderr) == (status, bool(status))


def test_a_source_that_a_forked_process_loses_is_named(tmp_path):
    body = """
    int ends[2];
    cl_program program = program_from("typedef struct { int x; } S; kernel void k(S value) {}", "");
    need(!pipe(ends), "a pipe");
    if (!fork()) _exit(read(ends[0], &argc, 1) != 1 || !clCreateKernel(program, "k", NULL));
    need(!clBuildProgram(program, 0, NULL, "-DAGAIN", NULL, NULL) && write(ends[1], "", 1) && wait(NULL), "a rebuild");
    """
    app = compile_main(tmp_path, body, before="#include <sys/wait.h>\n#include <unistd.h>")
    run = check(tmp_path, app, env={"POCL_DEVICES": "basic"})
    assert ["forked process" in each for each in run.summary["unchecked"]] == [True]


def test_a_new_program_at_an_old_address_is_described_anew(tmp_path):
    """Also where the release has gone straight to the driver."""
    body = """
    for (int i = 0; i < 40; i++) {
      cl_program program = program_from(i % 2 ? "kernel void k(long n) {}" : "kernel void k(int n) {}", "");
      cl_kernel kernel = clCreateKernel(program, "k", NULL);
      need(!clSetKernelArg(kernel, 0, i % 2 ? 8 : 4, &program) && !clReleaseKernel(kernel), "an argument");
      printf("%p\\n", program);
      (argc > 1 ? (*(cl_icd_dispatch **)program)->clReleaseProgram : clReleaseProgram)(program);
    }
    """
    app = compile_main(tmp_path, body, before="#include <CL/cl_icd.h>")
    for command in (app, [app, "unseen"]):
        run = check(tmp_path, command)
        assert (run.status, run.violations) == (0, [])
        assert len(set(run.stdout.split())) < 40
