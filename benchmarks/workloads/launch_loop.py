"""100,000 small launches through pyopencl. It runs as a program, and as a test under pytest."""

import numpy as np
import pyopencl as cl


def test_launch_loop() -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    source = "kernel void add(global int *total, int step) { total[get_global_id(0)] += step; }"
    add = cl.Kernel(cl.Program(context, source).build(), "add")
    add.set_scalar_arg_dtypes([None, np.int32])
    totals = np.zeros(8, np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=totals)
    for step in range(100_000):
        add(queue, (8,), (8,), buffer, step % 3)
    cl.enqueue_copy(queue, totals, buffer)
    assert (totals == 99_999).all()


if __name__ == "__main__":
    test_launch_loop()
