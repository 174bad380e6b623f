"""The same small faulty program in C and in Python, and what a run of it must show."""

from pathlib import Path

from harness import compile_c

HERE = Path(__file__).parent
MAIN = "int main(void) { work(); }"
LIBRARY = "void run(void) { work(); }"
PYOPENCL = """\
import pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
source = "kernel void k(global int *out, constant int *table) { out[0] = table[0]; }"
kernel = cl.Kernel(cl.Program(context, source).build(), "k")
limit = context.devices[0].max_constant_buffer_size
out, table = (cl.Buffer(context, cl.mem_flags.READ_WRITE, size) for size in (4, limit + 4))
kernel.set_args(out, table)
for _ in range(3):
    cl.enqueue_nd_range_kernel(queue, kernel, (1,), (1,)).wait()
"""


def compile_workload(folder, rest=MAIN, *flags, look_up=None, **keywords):
    """`rest` follows workload.h. `look_up` is an expression in `name`."""
    start = "#define _GNU_SOURCE 1\n" + (f"#define LOOK_UP(name) {look_up}\n" if look_up else "")
    return compile_c(folder, f'{start}#include "workload.h"\n#line 1\n{rest}\n', f"-I{HERE}", *flags, **keywords)


# As NVIDIA's driver does with a binary that was built without -cl-kernel-arg-info.
NO_INFORMATION = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
int clGetKernelArgInfo(void) { return -19; }
void *clCreateKernel(void *program, char *name, int *status) {
  return ((__typeof__(clCreateKernel) *)dlsym(RTLD_NEXT, "clCreateKernel"))(program, name, status);
}
"""


def compile_library(folder, source, *flags, name="lib.c", libraries=("-ldl",)):
    return compile_c(folder, source, "-shared", "-fPIC", *flags, name=name, libraries=libraries)


def assert_seen(run, times=1):
    """Each of the workload's calls was seen once, in each of `times` runs of it."""
    assert set(run.rules) == {"constant-arg-size"}, run.stderr
    assert sum(run.summary["counts"][each["id"]] for each in run.findings) == times
    assert (run.status, run.summary["launches"], run.summary["unchecked"]) == (1, 3 * times, [])
