from rules.scenes import play

FILL = "cl_kernel k = KERNEL(kernel void fill(global int *out) {});"


def test_null_pointers(tmp_path):
    play(
        tmp_path,
        """
        cl_mem a = buffer_of(64); cl_event gate = clCreateUserEvent(context, NULL);
        clEnqueueWriteBuffer(queue, a, CL_TRUE, 0, 4, NULL, NOW); // invalid-pointer 'ptr is NULL'
        clEnqueueSVMMemcpy(queue, CL_TRUE, svm(4), NULL, 4, NOW); // invalid-pointer src_ptr
        clEnqueueMarker(queue, NULL); // invalid-pointer event
        clSetEventCallback(gate, CL_COMPLETE, NULL, NULL); // invalid-pointer pfn_notify
        clSetMemObjectDestructorCallback(a, NULL, NULL); // invalid-pointer pfn_notify
        clCreateContext(NULL, 1, &device, NULL, host, NULL); // invalid-pointer user_data
        clCreateProgramWithSource(context, 1, NULL, NULL, NULL); // invalid-pointer strings
        unbuilt(NULL); // invalid-pointer 'an entry of strings'
        clCreateKernel(program_from("kernel void k() {}", ""), NULL, NULL); // invalid-pointer kernel_name
        clCreateProgramWithBuiltInKernels(context, 1, &device, NULL, NULL); // invalid-pointer kernel_names
        const unsigned char *binary = (void *)host;
        clCreateProgramWithBinary(context, 1, &device, V(0), &binary, NULL, NULL); // invalid-pointer 'lengths is 0'
        clWaitForEvents(1, (cl_event *)(1ul << 46)); // invalid-pointer 'cannot be read'
        """,
    )


def test_unmapping(tmp_path):
    play(
        tmp_path,
        """
        #define UNMAP(memory, pointer) clEnqueueUnmapMemObject(queue, memory, pointer, NOW); clFinish(queue)
        cl_mem a = buffer_of(64), b = buffer_of(64), image = IMAGE(IMAGE2D, 4, 4); size_t pitch;
        char *view = map(a, CL_MAP_READ, 8, 8); map(a, CL_MAP_READ, 8, 8);
        UNMAP(a, view + 1); // unmap-pointer 'not a mapping'
        UNMAP(b, view); // unmap-pointer 'not a mapping'
        UNMAP(a, NULL); // unmap-pointer
        UNMAP(a, view); UNMAP(a, view);
        UNMAP(a, view); // unmap-pointer already mapped: unmapped:
        view = map(a, CL_MAP_READ, 8, 8); UNMAP(a, view);
        view = clEnqueueMapImage(queue, image, 1, CL_MAP_READ, ZERO, V(1, 1, 1), &pitch, 0, NOW, 0); UNMAP(image, view);
        UNMAP(image, view); // unmap-pointer already
        char *coarse = svm(64), *fine = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0);
        clEnqueueSVMUnmap(queue, coarse, NOW); // warning:unmap-pointer 'not a mapping'
        clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, coarse + 8, 8, NOW); clEnqueueSVMUnmap(queue, coarse + 8, NOW);
        clEnqueueSVMUnmap(queue, coarse + 8, NOW); // warning:unmap-pointer already
        clEnqueueSVMUnmap(queue, fine, NOW);
        """,
    )


def test_svm_lifetimes(tmp_path):
    play(
        tmp_path,
        f"""
        {FILL} void *live = svm(64), *queued = svm(64); char *gone = svm(64); clSVMFree(context, NULL);
        clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, 8, &live); clSVMFree(context, gone);
        clSetKernelArgSVMPointer(k, 0, gone + 63); // svm-use-after-free allocated: freed:
        clSetKernelExecInfo(k, CL_KERNEL_EXEC_INFO_SVM_PTRS, 8, &gone); // svm-use-after-free
        clEnqueueSVMMemFill(queue, gone, host, 1, 4, NOW); // svm-use-after-free
        clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, gone, 4, NOW); // svm-use-after-free
        clEnqueueSVMUnmap(queue, gone, NOW); // svm-use-after-free
        clEnqueueSVMMigrateMem(queue, 1, (const void **)&gone, NULL, 0, NOW); // svm-use-after-free
        clEnqueueSVMMemcpy(queue, CL_TRUE, host, gone, 4, NOW); // warning:svm-use-after-free src_ptr
        clEnqueueSVMMemcpy(queue, CL_TRUE, live, gone, 4, NOW); clEnqueueSVMMemcpy(queue, 1, host, host + 4, 4, NOW);
        clSVMFree(context, gone); // svm-double-free allocated: freed:
        clEnqueueSVMFree(queue, 1, (void **)&gone, NULL, NULL, NOW); // svm-double-free
        clEnqueueSVMFree(queue, 2, LIST(void *, live, live), NULL, NULL, NOW); // svm-double-free twice
        clEnqueueSVMFree(queue, 1, &queued, NULL, NULL, NOW); clFinish(queue);
        clSVMFree(context, queued); // svm-double-free
        clSVMFree(context, host); // svm-pointer 'its own allocator'
        clSVMFree(context, (char *)live + 1); // svm-pointer 'at offset 1'
        clSetKernelArgSVMPointer(k, 0, (char *)live + 60);
        clSetKernelArgSVMPointer(k, 0, host); // warning:svm-pointer 'in no SVM allocation'
        clSVMFree(new_context(), live); // context-mismatch
        for (int i = 0; i < 50; i++) {{ clSetKernelArgSVMPointer(k, 0, live = svm(64)); clSVMFree(context, live); }}
        """,
    )


def test_any_pointer_is_legal_with_system_svm(tmp_path, quirks):
    scenes = f"""
        {FILL} clSetKernelArgSVMPointer(k, 0, host);
        char *gone = svm(64); clSVMFree(context, gone); clSetKernelArgSVMPointer(k, 0, gone + 16);
        clSetKernelArgSVMPointer(k, 0, gone); // warning:svm-use-after-free
        """
    play(tmp_path, scenes, flags=quirks, env={"SYSTEM_SVM": "1"})
