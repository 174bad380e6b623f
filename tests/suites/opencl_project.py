"""The helpers of the small pyopencl project that these tests write and check. It is copied there as `gpu.py`."""

from functools import cache

import pyopencl as cl

SOURCE = "__kernel void score(__constant float *table, __global float *out) { out[0] = table[0]; }"


@cache
def queue():
    platform = next(each for each in cl.get_platforms() if "Portable" in each.name)
    return cl.CommandQueue(cl.Context(platform.get_devices()[:1]))


@cache
def program():
    return cl.Program(queue().context, SOURCE).build()


def buffer(size):
    return cl.Buffer(queue().context, cl.mem_flags.READ_WRITE, size)


def score(table_size=64):
    kernel, table, out = cl.Kernel(program(), "score"), buffer(table_size), buffer(4)
    kernel.set_arg(0, table)
    kernel.set_arg(1, out)
    cl.enqueue_nd_range_kernel(queue(), kernel, (1,), None).wait()


def overrun():
    """An error that PoCL accepts: constant-arg-size."""
    score(queue().device.max_constant_buffer_size + 4)


def doubtful():
    """A warning: build-failed."""
    try:
        cl.Program(queue().context, "not OpenCL C").build(cache_dir=False)
    except cl.Error:
        return
