"""A rule that pins a varying number makes each call of a legal loop wait for Python."""

from collections import Counter

from harness import check, compile_main
from rules.scenes import HELPERS

ROUNDS = 400
COUNTER = """
from clcheck.plugin import rule

@rule("count-questions")
def count_questions(call):
    with open("questions.txt", "a") as file:
        print(call.name, file=file)
"""
LOOP = """
cl_kernel k = KERNEL(kernel void k(global int *g, constant int *c, local int *l, int n) {});
cl_mem a = buffer_of(8192), b = buffer_of(8192), image = IMAGE(IMAGE2D, 512, 8); size_t pitch;
cl_command_queue timed = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
for (size_t i = 1; i <= ROUNDS; i++) {
  cl_mem fresh = buffer_of(i), part = part_of(a, 0, 128 * (i % 32), i), picture = IMAGE(IMAGE2D, i, 2);
  char *data = svm(2 * i), *other = svm(i);
  set_buffer(k, 0, part); set_buffer(k, 1, fresh); clSetKernelArg(k, 2, i, NULL); clSetKernelArg(k, 3, 4, &i);
  clEnqueueNDRangeKernel(queue, k, 1, V(i), V(2 * i), V(2), NOW);
  peek(a, i, i); poke(a, i, i); clEnqueueFillBuffer(queue, a, host, 4, 4 * i, 4 * i, NOW);
  clEnqueueCopyBuffer(queue, a, a, 0, i, i, NOW);
  clEnqueueCopyBufferRect(queue, a, b, V(i, 0, 0), ZERO, V(i, 2, 2), 2 * i, 0, 0, 0, NOW);
  clEnqueueReadBufferRect(queue, a, CL_TRUE, V(i, 0, 0), ZERO, V(i, 2, 1), 2 * i, 0, i, 0, host, NOW);
  clEnqueueUnmapMemObject(queue, a, map(a, CL_MAP_READ, i, i), NOW);
  clEnqueueWriteImage(queue, image, CL_TRUE, V(0, i % 4, 0), V(i, 2, 1), 4 * i, 0, host, NOW);
  clEnqueueCopyImage(queue, image, picture, ZERO, ZERO, V(i, 2, 1), NOW);
  clEnqueueCopyImageToBuffer(queue, image, b, ZERO, V(i, 1, 1), 4 * i, NOW);
  void *view = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, V(i, 0, 0), V(1, 1, 1), &pitch, NULL, NOW, NULL);
  clEnqueueUnmapMemObject(queue, image, view, NOW);
  clEnqueueSVMMemcpy(queue, CL_TRUE, data + i, host, i, NOW); clEnqueueSVMMemFill(queue, data, host, 2, 2 * i, NOW);
  clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, data + i, i, NOW); clEnqueueSVMUnmap(queue, data + i, NOW);
  clSetKernelArgSVMPointer(k, 0, data + i); clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, 8, &other);
  cl_event events[] = {clCreateUserEvent(context, NULL), marker(timed), marker(queue)};
  clSetUserEventStatus(events[0], CL_COMPLETE); clWaitForEvents(1 + i % 3, events);
  ASK(clGetEventProfilingInfo, cl_ulong, events[1], CL_PROFILING_COMMAND_END);
  for (int e = 0; e < 3; e++) clReleaseEvent(events[e]);
  clEnqueueSVMFree(queue, 2, LIST(void *, svm(i), svm(i)), NULL, NULL, NOW); clFinish(queue);
  clReleaseMemObject(fresh); clReleaseMemObject(part); clReleaseMemObject(picture);
  clSVMFree(context, data); clSVMFree(context, other);
}
"""


def test_varying_legal_calls_are_cleared(tmp_path):
    (tmp_path / "counter.py").write_text(COUNTER)
    app = compile_main(tmp_path, LOOP, f"-DROUNDS={ROUNDS}", before=f'#include "{HELPERS}"')
    run = check(tmp_path, app, "--plugin=counter.py", "--target=amd-vega20-rocm")
    assert (run.status, run.violations) == (0, [])
    questions = Counter((tmp_path / "questions.txt").read_text().split())
    assert "clEnqueueSVMFree" in questions
    assert {name: count for name, count in questions.items() if count > 12} == {}


def test_a_faulty_loop_with_its_sizes_on_the_heap_is_cleared(tmp_path):
    body = """
    cl_kernel k = kernel_from("kernel void k(void) {}");
    for (int i = 0; i < 20000; i++) {
      size_t *sizes = calloc(1, 1000);
      sizes[0] = 1 << 20;
      clEnqueueNDRangeKernel(queue, k, 1, NULL, sizes, sizes, 0, NULL, NULL);
    }
    """
    (tmp_path / "counter.py").write_text(COUNTER)
    run = check(tmp_path, compile_main(tmp_path, body), "--plugin=counter.py")
    assert (run.rules, list(run.summary["counts"].values())) == (["work-group-size"], [20000])
    assert (tmp_path / "questions.txt").read_text().count("clEnqueueNDRangeKernel") < 5
