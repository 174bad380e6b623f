from harness import write_target
from rules.scenes import play

LOOK = "cl_kernel k = KERNEL(kernel void look(constant int *table) {});"
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread", "UNEQUAL": "1"}


def test_the_device_itself(tmp_path):
    scenes = f"""
        {LOOK} size_t most = device_limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
        set_buffer(k, 0, buffer_of(most)); launch(k, 1, 0);
        set_buffer(k, 0, buffer_of(most + 1)); // constant-arg-size "'table' of kernel 'look'" '__global const'
        launch(k, 1, 0);
        """
    (finding,) = play(tmp_path, scenes, mode="report").findings
    assert (finding["kernel"], finding["arg"], finding["arg_index"]) == ("look", "table", 0)
    assert finding["actual"] == finding["limit"] + 1


def test_sizes(tmp_path):
    play(
        tmp_path,
        f"""
        {LOOK} cl_mem big = buffer_of(4096);
        set_buffer(k, 0, buffer_of(1024)); launch(k, 1, 0);
        set_buffer(k, 0, buffer_of(1025)); // constant-arg-size 1025/1024
        set_buffer(k, 0, part_of(big, 0, 128, 1024)); launch(k, 1, 0);
        set_buffer(k, 0, part_of(big, 0, 128, 1025)); // constant-arg-size 1025/1024
        set_buffer(k, 0, NULL); launch(k, 1, 0); clSetKernelArg(k, 0, sizeof(cl_mem), NULL); launch(k, 1, 0);
        set_buffer(KERNEL(kernel void other(global const int *table) {{}}), 0, big);
        clSetKernelArgSVMPointer(k, 0, svm(1024)); launch(k, 1, 0); clSetKernelArgSVMPointer(k, 0, NULL);
        clSetKernelArgSVMPointer(k, 0, svm(1025)); // constant-svm-size 1025/1024
        clSetKernelArgSVMPointer(k, 0, svm(2048) + 1024);
        clSetKernelArgSVMPointer(k, 0, svm(2049) + 1024); // constant-svm-tail 1025/1024
        """,
        write_target(tmp_path, max_constant_buffer_size=1024),
    )


def test_totals_and_counts(tmp_path):
    play(
        tmp_path,
        """
        cl_kernel k = KERNEL(kernel void two(constant int *a, global int *out, constant int *b) {});
        set_buffer(k, 0, buffer_of(1000)); set_buffer(k, 1, buffer_of(4096)); set_buffer(k, 2, buffer_of(24));
        launch(k, 1, 0);
        set_buffer(k, 2, buffer_of(25)); launch(k, 1, 0); // constant-total-size 1025/1024 "move 'a' to" "'b' 25"
        clEnqueueTask(queue, k, NOW); // constant-total-size
        set_buffer(k, 0, NULL); launch(k, 1, 0);
        k = KERNEL(constant char lut[1000] = {1}; kernel void one(constant char *a, global int *o) { *o = lut[*a]; });
        set_buffer(k, 1, buffer_of(4)); set_buffer(k, 0, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 24, host, 0));
        launch(k, 1, 0);
        set_buffer(k, 0, clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 25, host, 0));
        launch(k, 1, 0); // constant-total-size 1025/1024 "'lut' 1,000"
        k = KERNEL(kernel void three(constant int *a, constant int *b, constant int *c) {});
        for (int i = 0; i < 3; i++) set_buffer(k, i, NULL);
        launch(k, 1, 0); // constant-arg-count 3/2 'declare 1 of them'
        clEnqueueTask(queue, k, NOW); // constant-arg-count 3/2
        clBuildProgram(unbuilt("constant char a[1000] = {1}, b[24] = {1};"), 0, 0, "", 0, 0);
        cl_program p = unbuilt("constant char a[1000] = {1}, b[25] = {1};");
        clBuildProgram(p, 0, 0, "", 0, 0); // constant-program-size 1025/1024 "pass 'a' in"
        k = KERNEL(typedef struct { char c; float3 v; } S; kernel void s(constant S *s) {});
        set_buffer(k, 0, buffer_of(32)); set_buffer(k, 0, NULL);
        set_buffer(k, 0, buffer_of(31)); // constant-arg-extent 31/32
        """,
        write_target(tmp_path, max_constant_buffer_size=1024, max_constant_args=2),
    )


def test_a_limit_over_4_gb_is_not_cut_short(tmp_path):
    target = write_target(tmp_path, max_constant_buffer_size=2**32 + 16, local_mem_size=2**32 + 16)
    scenes = """
        cl_kernel k = KERNEL(kernel void look(constant int *table, local int *tile) {});
        set_buffer(k, 0, buffer_of(17)); clSetKernelArg(k, 1, 17, NULL); launch(k, 1, 0);
        """
    play(tmp_path, scenes, target)


def test_devices_that_differ(tmp_path, quirks):
    scenes = f"""
        cl_command_queue roomy, tight = use_two_devices(); roomy = queue; {LOOK}
        set_buffer(k, 0, buffer_of(2048)); launch(k, 1, 0);
        queue = tight; launch(k, 1, 0); // constant-arg-size 2048/1024
        set_buffer(k, 0, buffer_of(1024)); launch(k, 1, 0); clFinish(queue); queue = roomy;
        set_buffer(k, 0, buffer_of(2049)); // constant-arg-size 2049/2048
        cl_mem large = buffer_of(8192), part = part_of(large, 0, 128, 64);
        clCreateBuffer(context, 0, 8193, NULL, NULL); // buffer-size 8193/8192
        peek(part, 0, 64); set_buffer(k, 0, part); launch(k, 1, 0); clFinish(queue); queue = tight;
        peek(part, 0, 64); // sub-buffer-alignment 128/512
        launch(k, 1, 0); // sub-buffer-alignment 128/512 "argument 'table'"
        """
    play(tmp_path, scenes, flags=quirks, env=TWO_DEVICES)


def test_a_kernel_with_no_parameters_on_nvidia(tmp_path, quirks):
    before = """
    #define TABLED "kernel void k(constant int *table) {}"
    static const char *mixed = "#define NOTHING\\nkernel void none(NOTHING) {}" TABLED;
    static void done(cl_program program, void *calls) { ++*(int *)calls; }
    #define overrun(p) set_buffer(clCreateKernel(p, "k", NULL), 0, buffer_of(2048))
    """
    scenes = """
        cl_program p = program_from(mixed, "-w"); int calls = 0; char options[99];
        overrun(p); // constant-arg-size table
        clGetProgramBuildInfo(p, device, CL_PROGRAM_BUILD_OPTIONS, 99, options, NULL);
        need(!strcmp(options, "-w"), "its own options");
        need(!clBuildProgram(p = unbuilt(mixed), 0, NULL, "-w", done, &calls) && calls == 1, "one callback");
        overrun(p); // constant-arg-size table
        need(!clCompileProgram(p = unbuilt(mixed), 0, NULL, "-w", 0, NULL, NULL, NULL, NULL), "a unit");
        overrun(clLinkProgram(context, 0, NULL, "", 1, &p, NULL, NULL, NULL)); // constant-arg-size table
        need(!clBuildProgram(p = unbuilt(TABLED), 0, NULL, "-w", done, &calls), "a build");
        need(!clGetKernelArgInfo(clCreateKernel(p, "k", 0), 0, CL_KERNEL_ARG_NAME, 99, options, 0), "the option");
        """
    target = write_target(tmp_path, max_constant_buffer_size=1024)
    play(tmp_path, scenes, target, before=before, flags=quirks, env={"LIKE_NVIDIA": "1024"})
