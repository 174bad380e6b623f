from rules.scenes import play

FILL = "cl_kernel k = KERNEL(kernel void fill(global int *out) {});"


def test_index_size_and_kind(tmp_path):
    play(
        tmp_path,
        """
        cl_kernel k = KERNEL(kernel void k(global int *g, local int *l, float3 v, image2d_t i, sampler_t s, long n) {});
        cl_mem buffer = buffer_of(64), image = IMAGE(IMAGE2D, 4, 4), volume = IMAGE(IMAGE3D, 4, 4, 4);
        cl_sampler sampler = clCreateSampler(context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);
        clSetKernelArg(k, 5, 8, host); clGetKernelArgInfo(k, 5, CL_KERNEL_ARG_NAME, 9, host + 64, NULL);
        clSetKernelArg(k, 6, 8, host); // arg-index 6/5
        clSetKernelArgSVMPointer(k, -1, NULL); // arg-index 4294967295/5
        clGetKernelArgInfo(k, 6, CL_KERNEL_ARG_NAME, 9, host, NULL); // arg-index 6/5
        clSetKernelArg(k, 2, 16, host); clSetKernelArg(k, 1, 1, NULL); set_buffer(k, 0, buffer);
        clSetKernelArg(k, 2, 12, host); // arg-size 12/16 cl_float3
        clSetKernelArg(k, 2, 17, host); // arg-size 17/16
        clSetKernelArg(k, 0, 64, &buffer); // arg-size 64/8 'sizeof(cl_mem)'
        clSetKernelArg(k, 1, 0, NULL); // arg-size 0/1 'OpenCL 3.1'
        set_buffer(k, 0, NULL); clSetKernelArg(k, 0, 8, NULL); set_buffer(k, 3, image); set_buffer(k, 5, buffer);
        clSetKernelArg(k, 4, sizeof sampler, &sampler);
        set_buffer(k, 1, buffer); // arg-kind 'a size and a NULL value'
        clSetKernelArg(k, 2, 16, NULL); // arg-kind 'is given NULL'
        clSetKernelArg(k, 0, 8, buffer); // arg-kind '&buffer, not buffer'
        set_buffer(k, 0, image); // arg-kind 'an image2d'
        set_buffer(k, 3, buffer); // arg-kind 'is given a buffer'
        set_buffer(k, 3, volume); // arg-kind image3d
        set_buffer(k, 3, NULL); // arg-kind 'a NULL handle'
        set_buffer(k, 4, buffer); // arg-kind 'takes a sampler'
        set_buffer(k, 0, (cl_mem)queue); // arg-kind 'a command queue'
        set_buffer(k, 0, (cl_mem)svm(64)); // arg-kind clSetKernelArgSVMPointer
        clSetKernelArgSVMPointer(k, 5, svm(64)); // arg-kind 'is given a pointer'
        set_buffer(k, 0, (cl_mem)host); // invalid-handle 'no object'
        clSetKernelArg(k, 0, 8, (void *)16); // invalid-pointer
        set_buffer(k, 0, clCreateBuffer(new_context(), 0, 4, 0, 0)); // context-mismatch
        k = KERNEL(typedef struct { char c; int i; } S; kernel void s(S s) {}); clSetKernelArg(k, 0, 8, host);
        clSetKernelArg(k, 0, 5, host); // arg-size 5/8
        """,
    )


def test_image_access(tmp_path):
    play(
        tmp_path,
        """
        cl_kernel k = KERNEL(kernel void k(read_only image2d_t in, write_only image2d_t out) {});
        cl_mem source = clCreateImage2D(context, CL_MEM_READ_ONLY, RGBA8, 4, 4, 0, 0, 0), both = IMAGE(IMAGE2D, 4, 4);
        cl_mem sink = clCreateImage2D(context, CL_MEM_WRITE_ONLY, RGBA8, 4, 4, 0, 0, 0);
        set_buffer(k, 0, source); set_buffer(k, 1, sink); set_buffer(k, 0, both); set_buffer(k, 1, both);
        set_buffer(k, 0, sink); // image-access CL_MEM_WRITE_ONLY created:
        set_buffer(k, 1, source); // image-access CL_MEM_READ_ONLY
        """,
    )


def test_unset_arguments(tmp_path):
    play(
        tmp_path,
        """
        cl_kernel k = KERNEL(kernel void k(global int *a, int b) {});
        launch(k, 1, 0); // arg-unset "'a'" + arg-unset "'b'"
        set_buffer(k, 0, buffer_of(4)); clEnqueueTask(queue, k, NOW); // arg-unset "'b'"
        cl_kernel early = clCloneKernel(k, NULL); clSetKernelArg(k, 1, 4, host); launch(k, 1, 0);
        launch(clCloneKernel(k, NULL), 1, 0);
        launch(early, 1, 0); // arg-unset "'b'"
        clSetKernelArg(early, 1, 8, host); // arg-size
        launch(early, 1, 0);
        clSetKernelArg(k, 1, 8, host); // arg-size
        launch(k, 1, 0);
        """,
    )


def test_released_arguments(tmp_path):
    play(
        tmp_path,
        f"""
        {FILL} cl_mem buffer = buffer_of(64);
        set_buffer(k, 0, buffer); launch(k, 1, 0); clReleaseMemObject(buffer); clFinish(queue);
        launch(k, 1, 0); // arg-released created: released:
        for (int i = 0; i < 8; i++) buffer_of(64);
        clEnqueueTask(queue, k, NOW); // arg-released created: released:
        launch(clCloneKernel(k, NULL), 1, 0); // arg-released
        set_buffer(k, 0, buffer = buffer_of(64)); clRetainMemObject(buffer); clReleaseMemObject(buffer);
        launch(k, 1, 0); clFinish(queue);
        char *data = svm(64); clSetKernelArgSVMPointer(k, 0, data + 4); launch(k, 1, 0); clFinish(queue);
        clSVMFree(context, data); launch(k, 1, 0); // arg-released allocated: freed:
        k = KERNEL(kernel void s(sampler_t s) {{}});
        cl_sampler sampler = clCreateSampler(context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);
        clSetKernelArg(k, 0, 8, &sampler); clReleaseSampler(sampler); launch(k, 1, 0); // arg-released
        """,
    )


def test_writing_what_is_mapped(tmp_path):
    play(
        tmp_path,
        f"""
        {FILL} cl_mem buffer = buffer_of(64), fixed = flagged(CL_MEM_READ_ONLY);
        char *first = map(buffer, CL_MAP_READ, 0, 8), *second = map(buffer, CL_MAP_READ, 0, 8);
        cl_kernel reader = KERNEL(kernel void r(global const int *in) {{}});
        set_buffer(reader, 0, buffer); launch(reader, 1, 0); set_buffer(k, 0, buffer);
        clEnqueueUnmapMemObject(queue, buffer, first, NOW); launch(k, 1, 0); // mapped-write
        clEnqueueUnmapMemObject(queue, buffer, second, NOW); launch(k, 1, 0);
        map(fixed, CL_MAP_READ, 0, 8); set_buffer(k, 0, fixed); launch(k, 1, 0);
        char *coarse = svm(64), *fine = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0);
        clSetKernelArgSVMPointer(k, 0, coarse); clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, coarse, 64, NOW);
        launch(k, 1, 0); // mapped-write
        clEnqueueSVMUnmap(queue, coarse, NOW); launch(k, 1, 0);
        clSetKernelArgSVMPointer(k, 0, fine); clEnqueueSVMMap(queue, 1, CL_MAP_WRITE, fine, 64, NOW); launch(k, 1, 0);
        """,
    )
