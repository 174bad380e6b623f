"""Queries, settings, events, programs and features, and api-error for what is left."""

from rules.scenes import play


def test_queries(tmp_path):
    play(
        tmp_path,
        """
        ASK(clGetDeviceInfo, cl_ulong, device, CL_DEVICE_LOCAL_MEM_SIZE); device_limit(CL_DEVICE_MAX_CONSTANT_ARGS);
        clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, 0, NULL, V(0));
        clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE, 7, host, NULL); // query-size 7/8 cl_ulong
        ASK(clGetDeviceInfo, int, device, CL_DEVICE_MAX_WORK_GROUP_SIZE); // query-size 4/8 'as size_t'
        ASK(clGetDeviceInfo, _Bool, device, CL_DEVICE_IMAGE_SUPPORT); // query-size 1/4 cl_bool
        ASK(clGetMemObjectInfo, int, buffer_of(4), CL_MEM_SIZE); // query-size 4/8
        cl_kernel k = KERNEL(kernel void idle() {});
        ASK(clGetKernelWorkGroupInfo, int, k, NULL, CL_KERNEL_WORK_GROUP_SIZE); // query-size 4/8
        clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, 24, host, NULL);
        clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, 12, host, NULL); // warning:query-size 12/24
        clGetKernelInfo(k, CL_KERNEL_FUNCTION_NAME, 4, host, NULL); // warning:query-size 4/5
        cl_program program = ASK(clGetKernelInfo, cl_program, k, CL_KERNEL_PROGRAM);
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, 4, host, NULL); // warning:query-size 4/8
        ASK(clGetKernelInfo, size_t, k, CL_KERNEL_WORK_GROUP_SIZE); // query-name 'ask clGetKernelWorkGroupInfo'
        clGetPlatformInfo(platform, CL_DEVICE_NAME, 256, host, NULL); // query-name 'ask clGetDeviceInfo'
        device_limit(CL_DEVICE_WARP_SIZE_NV); // note:api-error CL_DEVICE_WARP_SIZE_NV
        """,
    )


def test_settings(tmp_path):
    play(
        tmp_path,
        """
        clCreateSampler(context, 1, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR, NULL);
        clCreateSampler(context, 1, CL_ADDRESS_MIRRORED_REPEAT + 1, CL_FILTER_LINEAR, NULL); // invalid-setting
        cl_ulong *blurred = LIST(cl_ulong, CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR + 1, 0);
        clCreateSamplerWithProperties(context, blurred, NULL); // invalid-setting filter_mode
        clSetEventCallback(marker(queue), CL_QUEUED, (void *)getpid, NULL); // invalid-setting
        clCreateCommandQueueWithProperties(context, device, LIST(cl_ulong, 1, 1, 0), 0); // warning:invalid-setting 0x1
        clCreateCommandQueue(context, device, 1 << 20, NULL); // warning:invalid-setting 0x100000
        cl_context_properties on = CL_CONTEXT_PLATFORM, id = (cl_context_properties)platform;
        clCreateContext(LIST(intptr_t, on, id, on, id, 0), 1, &device, 0, 0, 0); // warning:invalid-setting twice
        clCreateContext(LIST(intptr_t, on, 0, 0), 1, &device, 0, 0, 0); // invalid-setting 'not a platform'
        intptr_t *many = LIST(intptr_t, CL_DEVICE_PARTITION_EQUALLY, 1 << 20, 0);
        clCreateSubDevices(device, many, 1, (void *)host, NULL); // warning:invalid-setting PARTITION_EQUALLY
        """,
    )


def test_events(tmp_path):
    play(
        tmp_path,
        """
        #define END_OF(event) ASK(clGetEventProfilingInfo, cl_ulong, event, CL_PROFILING_COMMAND_END)
        cl_event gate = clCreateUserEvent(context, NULL), late;
        clSetUserEventStatus(gate, CL_RUNNING); // user-event 'execution_status is 1'
        clSetUserEventStatus(marker(queue), CL_COMPLETE); // user-event 'not a user event'
        clSetUserEventStatus(clCreateUserEvent(context, NULL), -1);
        cl_ulong *profiling = LIST(cl_ulong, CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0);
        cl_command_queue timed = clCreateCommandQueueWithProperties(context, device, profiling, NULL);
        END_OF(marker(timed)); clEnqueueMarkerWithWaitList(timed, 1, &gate, &late);
        END_OF(late); // note:api-error CL_PROFILING_INFO_NOT_AVAILABLE
        END_OF(marker(queue)); // event-profiling CL_QUEUE_PROFILING_ENABLE
        clSetUserEventStatus(gate, CL_COMPLETE); clFinish(timed);
        clSetUserEventStatus(gate, CL_COMPLETE); // user-event 'already been set'
        END_OF(gate); // event-profiling 'a user event'
        """,
    )


def test_programs_and_features(tmp_path):
    play(
        tmp_path,
        """
        cl_program broken = unbuilt("kernel void k() { nonesuch = 1; }");
        cl_program sound = program_from("kernel void blur() {}", "");
        clBuildProgram(broken, 0, NULL, "-DX=1", NULL, NULL); // build-failed nonesuch "options '-DX=1'"
        clCompileProgram(broken, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL); // build-failed nonesuch
        clBuildProgram(unbuilt(""), 0, NULL, "-nonesuch", NULL, NULL); // build-failed "options '-nonesuch'"
        clCreateKernel(broken, "k", NULL); // note:program-state 'no successful build'
        clCreateKernel(unbuilt("kernel void k() {}"), "k", NULL); // program-state 'no successful build'
        clCreateKernel(sound, "blurr", NULL); // kernel-name "did you mean 'blur'"
        clCreateKernel(sound, "_source", NULL); // note:kernel-name
        clCreateKernel(sound, "blur", NULL);
        clBuildProgram(sound, 0, NULL, "", NULL, NULL); // program-state 'still has kernels'
        clLinkProgram(context, 0, NULL, "", 1, LIST(cl_program, unbuilt("")), 0, 0, 0); // program-state compiled
        clCreatePipe(context, 0, 4, 4, NULL, NULL); // missing-feature CL_DEVICE_MAX_PIPE_ARGS
        """,
    )


def test_api_error_speaks_only_where_no_rule_has(tmp_path):
    run = play(
        tmp_path,
        """
        const unsigned char *text = (const unsigned char *)"nothing that a driver would take";
        clCreateProgramWithBinary(context, 1, &device, V(32), &text, 0, 0); // api-error 'CL_INVALID_BINARY (-42)'
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL); // note:api-error CL_DEVICE_NOT_FOUND
        for (int i = 0; i < 5; i++) peek(buffer_of(4), 0, 5); // transfer-range
        clCreateBuffer(context, 0, 0, NULL, NULL); // buffer-size
        clReleaseMemObject(NULL); // note:invalid-handle
        cl_kernel k = KERNEL(kernel void k(int n) {});
        clSetKernelArg(k, 0, 8, host); // arg-size
        launch(k, 1, 0);
        """,
        mode="report",
    )
    message = run.findings[0]["message"]
    assert message.startswith("clCreateProgramWithBinary(context=0x")
    assert "num_devices=1, " in message
    assert "binary_status=NULL)" in message
    assert run.summary["counts"][run.findings[1]["id"]] == 5
