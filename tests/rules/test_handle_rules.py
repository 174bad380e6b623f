from harness import check, compile_main, require
from rules.scenes import HELPERS, line_of, play

# By the stem of its clRetain and clRelease: how to create one, and how to use it.
KINDS = {
    "Context": ("new_context()", "clCreateUserEvent(it, NULL)"),
    "CommandQueue": ("clCreateCommandQueue(context, device, 0, NULL)", "clFlush(it)"),
    "MemObject": ("buffer_of(4)", "peek(it, 0, 4)"),
    "Sampler": ("clCreateSampler(context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, 0)", "set_buffer(k, 0, it)"),
    "Program": ('unbuilt("")', "ASK(clGetProgramInfo, cl_uint, it, CL_PROGRAM_NUM_DEVICES)"),
    "Kernel": ("KERNEL(kernel void idle() {})", "launch(it, 1, 0)"),
    "Event": ("marker(queue)", "clEnqueueBarrierWithWaitList(queue, 1, (cl_event *)&it, NULL)"),
    "Device": ("sub_device()", "ASK(clGetDeviceInfo, cl_uint, it, CL_DEVICE_VENDOR_ID)"),
}


def test_each_kind_after_its_last_release(tmp_path):
    scenes = ["void *it; cl_kernel k = KERNEL(kernel void k(sampler_t s) {});"]
    for stem, (create, use) in KINDS.items():
        scenes += [
            f"it = {create};",
            f"clRetain{stem}(it); clRelease{stem}(it); clFinish(queue);",
            f"clRelease{stem}(it);",
            f"{use}; // use-after-release",
            f"clRetain{stem}(it); // use-after-release",
            f"clRelease{stem}(it); // use-after-release already",
            f"clRelease{stem}(NULL); // note:invalid-handle",
            f"clRetain{stem}(NULL); // invalid-handle NULL",
            f"clRetain{stem}((void *)host); // invalid-handle 'never created'",
            f"clRetain{stem}((void *)platform); // invalid-handle 'is a platform'",
        ]
    dead = [each for each in play(tmp_path, "\n".join(scenes)).findings if each["rule"] == "use-after-release"]
    for finding in dead:
        created, released = finding["related"]
        assert (created["label"], released["label"]) == ("created", "released")
        assert line_of(released["stack"]) == (line_of(finding["stack"]) - 2) // 10 * 10 + 4
        assert created["stack"][0]["line"]


def test_a_launch_of_what_is_no_kernel_names_no_kernel(tmp_path):
    scenes = """
        launch(NULL, 1, 0); // invalid-handle NULL
        KERNEL(kernel void innocent() {});
        launch(NULL, 1, 0); // invalid-handle NULL
        launch((cl_kernel)buffer_of(4), 1, 0); // invalid-handle 'is a memory object'
        """
    assert [each["kernel"] for each in play(tmp_path, scenes).findings] == [None] * 3


def test_the_places_of_creation_and_release(tmp_path):
    scenes = """
        cl_mem it = clCreateBuffer(context, 0, 4, NULL, NULL);
        clReleaseMemObject(it);
        for (int i = 0; i < 1000; i++) clReleaseEvent(clCreateUserEvent(context, NULL));
        peek(it, 0, 4); // use-after-release
        """
    (finding,) = play(tmp_path, scenes).findings
    assert [line_of(each["stack"]) for each in finding["related"]] == [1, 2]


def test_legal_lifetimes(tmp_path):
    callback = """
        static _Atomic int called;
        static void look(cl_event event, cl_int status, void *data) {
          clFlush(ASK(clGetEventInfo, cl_command_queue, event, CL_EVENT_COMMAND_QUEUE));
          called = 1;
        }"""
    play(
        tmp_path,
        """
        cl_kernel k = KERNEL(kernel void fill(global int *out) { *out = 1; }); cl_event done, gate;
        cl_mem parent = buffer_of(256), part = part_of(parent, 0, 128, 64); clReleaseMemObject(parent);
        set_buffer(k, 0, part); launch(k, 1, 0); peek(part, 0, 4);
        peek(ASK(clGetMemObjectInfo, cl_mem, part, CL_MEM_ASSOCIATED_MEMOBJECT), 0, 4);
        launch(k, 1, 0); clReleaseMemObject(part); set_buffer(k, 0, buffer_of(4)); launch(k, 1, 0); clFinish(queue);
        cl_program program = ASK(clGetKernelInfo, cl_program, k, CL_KERNEL_PROGRAM);
        ASK(clGetProgramInfo, cl_uint, program, CL_PROGRAM_NUM_DEVICES); clRetainProgram(program);
        cl_command_queue brief = clCreateCommandQueue(context, device, 0, NULL);
        clEnqueueTask(brief, k, 0, NULL, &done); clFinish(brief); clReleaseCommandQueue(brief); clReleaseKernel(k);
        clReleaseKernel(clCreateKernel(program, "fill", NULL)); clReleaseProgram(program);
        brief = ASK(clGetEventInfo, cl_command_queue, done, CL_EVENT_COMMAND_QUEUE);
        clRetainCommandQueue(brief); clReleaseEvent(done); clFinish(brief); clReleaseCommandQueue(brief);
        gate = clCreateUserEvent(context, NULL); clEnqueueMarkerWithWaitList(queue, 1, &gate, &done);
        clSetEventCallback(done, CL_COMPLETE, look, NULL); clReleaseEvent(done);
        clSetUserEventStatus(gate, CL_COMPLETE); while (!called) usleep(1000);
        clRetainDevice(device); clReleaseDevice(device); clReleaseDevice(device); device_limit(CL_DEVICE_VENDOR_ID);
        clReleaseContext(context); context = ASK(clGetCommandQueueInfo, cl_context, queue, CL_QUEUE_CONTEXT);
        peek(buffer_of(4), 0, 4);
        """,
        before=callback,
    )


def test_a_query_only_lends_its_handle(tmp_path):
    scenes = """
        cl_kernel k = KERNEL(kernel void idle() {});
        clReleaseProgram(ASK(clGetKernelInfo, cl_program, k, CL_KERNEL_PROGRAM)); // use-after-release 'does not retain'
        cl_program program = ASK(clGetKernelInfo, cl_program, k, CL_KERNEL_PROGRAM); clReleaseKernel(k);
        clRetainProgram(program); // use-after-release
        """
    play(tmp_path, scenes)


def test_a_late_retain_is_one_fault(tmp_path):
    scenes = """
        clReleaseContext(context);
        clRetainContext(context); // use-after-release
        clReleaseMemObject(buffer_of(4)); clReleaseContext(context);
        """
    play(tmp_path, scenes, mode="report")


def test_graphics_objects(tmp_path, quirks):
    scenes = """
        cl_mem shared = clCreateFromGLBuffer(context, 0, 64, NULL);
        clRetainMemObject(shared); clReleaseMemObject(shared); peek(shared, 0, 64);
        peek(shared, 0, 65); // transfer-range 65/64
        cl_mem texture = clCreateFromGLTexture(context, 0, 0, 0, 8, NULL);
        clEnqueueReadImage(queue, texture, CL_TRUE, ZERO, V(8, 8, 1), 0, 0, host, NOW);
        clEnqueueReadImage(queue, texture, CL_TRUE, ZERO, V(8, 9, 1), 0, 0, host, NOW); // transfer-range 9/8
        clReleaseMemObject(shared);
        peek(shared, 0, 4); // use-after-release
        """
    play(tmp_path, scenes, flags=quirks)


def test_a_handle_that_comes_with_an_error(tmp_path):
    scenes = """
        cl_context_properties on[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
        cl_context failed = clCreateContextFromType(on, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL); // note:api-error
        clCreateBuffer(failed, 0, 4, NULL, NULL); // invalid-handle 'from a failed call'
        """
    play(tmp_path, scenes)


def test_clinfo_releases_such_a_handle_and_is_clean(tmp_path):
    run = check(tmp_path, require("clinfo"))
    assert (run.status, run.findings) == (0, [])


def test_contexts(tmp_path):
    play(
        tmp_path,
        """
        cl_context other = new_context(); cl_mem own = buffer_of(4), foreign = clCreateBuffer(other, 0, 4, NULL, NULL);
        cl_command_queue there = clCreateCommandQueue(other, device, 0, NULL);
        cl_event both[] = {marker(queue), marker(there)}; cl_kernel k = KERNEL(kernel void idle() {});
        clEnqueueCopyBuffer(queue, own, foreign, 0, 0, 4, NOW); // context-mismatch dst_buffer
        clEnqueueTask(there, k, NOW); // context-mismatch kernel
        clEnqueueMarkerWithWaitList(queue, 2, both, NULL); // context-mismatch event_wait_list
        clEnqueueMarkerWithWaitList(queue, 1, both + 1, NULL); // context-mismatch
        clWaitForEvents(2, both); // context-mismatch
        clEnqueueMigrateMemObjects(queue, 1, &foreign, 0, NOW); // context-mismatch
        cl_device_id devices[2]; clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL);
        clCreateCommandQueue(context, devices[1], 0, NULL); // context-mismatch 'not a device of this context'
        clBuildProgram(unbuilt(""), 2, devices, "", NULL, NULL); // context-mismatch
        """,
        env={"POCL_DEVICES": "pthread pthread"},
    )


def test_lists(tmp_path):
    play(
        tmp_path,
        """
        cl_event events[3] = {marker(queue), marker(queue)}; cl_kernel kernels[2]; cl_uint count;
        clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL); // wait-list 'is 1, and event_wait_list is NULL'
        clEnqueueMarkerWithWaitList(queue, 0, events, NULL); // wait-list 'empty vector'
        clWaitForEvents(0, NULL); // wait-list 'no event'
        clWaitForEvents(2, events);
        clWaitForEvents(3, events); // invalid-handle NULL
        clEnqueueMarkerWithWaitList(queue, 2, events, events + 2); clFinish(queue);
        clEnqueueMarkerWithWaitList(queue, 2, events, events + 1); // wait-list 'points into'
        clWaitForEvents(1, (cl_event *)&queue); // invalid-handle 'a command queue'
        clCreateContext(NULL, 1, NULL, NULL, NULL, NULL); // list-count
        clCreateContext(NULL, 0, NULL, NULL, NULL, NULL); // list-count
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &device, NULL); // list-count 'num_entries is 0'
        clGetPlatformIDs(1, NULL, NULL); // list-count 'both NULL'
        clCreateProgramWithSource(context, 0, LIST(const char *, ""), NULL, NULL); // list-count
        clEnqueueMigrateMemObjects(queue, 0, NULL, 0, NOW); // list-count
        clEnqueueSVMFree(queue, 1, NULL, NULL, NULL, NOW); // list-count svm_pointers
        clEnqueueNativeKernel(queue, free, host, 0, 0, NULL, NULL, NOW); // list-count cb_args
        cl_program program = program_from("kernel void a() {} kernel void b() {}", "");
        clCreateKernelsInProgram(program, 2, kernels, &count);
        clCreateKernelsInProgram(program, 1, kernels, &count); // list-count 'more kernels'
        """,
    )


def test_leaks_are_listed_by_their_stacks(tmp_path):
    made = [f"for (int i = 0; i < 3; i++) {create};" for create, _ in KINDS.values()]
    freed = [f"clRelease{stem}({create});" for stem, (create, _) in KINDS.items()]
    others = ["svm(4);", "buffer_of(4);", "clSVMFree(context, svm(4));", "void *twice = buffer_of(4);"]
    ending = "clRetainMemObject(twice); clReleaseMemObject(twice);"
    ending += "clReleaseCommandQueue(queue); clReleaseContext(context);"
    app = compile_main(tmp_path, "\n".join([*made, *others, *freed, ending]), before=f'#include "{HELPERS}"')
    run = check(tmp_path, app, "--leaks")
    assert (run.status, set(run.rules)) == (0, {"leak"})
    left = {line_of(each["stack"]): each["actual"] for each in run.findings}
    assert left == {**dict.fromkeys(range(1, 9), 3), 9: 1, 10: 1, 12: 1}
    assert run.findings[1]["message"] == "3 command queues created here were never released"
    assert check(tmp_path, app).violations == []
