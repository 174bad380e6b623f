import numpy as np
import pyopencl as cl
import pyopencl.array
import pytest

SOURCE = "kernel void scale(global int *values) { values[get_global_id(0)] *= 2; }"


def scale(group_size):
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    values = cl.array.to_device(queue, np.full(1024, 21, np.int32))
    cl.Program(queue.context, SOURCE).build().scale(queue, values.shape, (group_size,), values.data)
    return values.get()


def test_usual_groups():
    assert (scale(64) == 42).all()


@pytest.mark.clcheck_expect("work-group-size")
def test_groups_of_512_are_not_portable(clcheck_findings):
    scale(512)
    assert clcheck_findings[0].limit == 256
