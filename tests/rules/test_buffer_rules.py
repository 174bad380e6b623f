from harness import write_target
from rules.scenes import play


def test_sizes(tmp_path):
    play(
        tmp_path,
        """
        buffer_of(1); buffer_of(4096); svm(4096);
        clCreateBuffer(context, 0, 4097, NULL, NULL); // buffer-size 4097/4096
        clCreateBufferWithProperties(context, NULL, 0, 4097, NULL, NULL); // buffer-size 4097/4096
        clCreateBuffer(context, 0, (1ul << 32) + 1, NULL, NULL); // buffer-size 4294967297/4096
        clCreateBuffer(context, 0, -1, NULL, NULL); // buffer-size 18446744073709551615/4096
        clCreateBuffer(context, 0, 0, NULL, NULL); // buffer-size 0/1
        svm(4097); // buffer-size 4097/4096
        svm(0); // note:buffer-size
        clSVMAlloc(context, 0, 64, 128);
        clSVMAlloc(context, 0, 64, 96); // svm-alignment
        """,
        write_target(tmp_path, max_mem_alloc_size=4096),
    )


def test_a_limit_over_4_gb(tmp_path):
    scenes = f"buffer_of(17);\nclCreateBuffer(context, 0, {2**32 + 17}, 0, 0); // buffer-size '4,294,967,313 bytes'"
    (finding,) = play(tmp_path, scenes, write_target(tmp_path, max_mem_alloc_size=2**32 + 16)).findings
    assert 2**32 + 16 in [each["limit"] for each in (finding, *(finding["also"] or ()))]


def test_sub_buffers(tmp_path):
    play(
        tmp_path,
        """
        cl_mem parent = buffer_of(1024), part = part_of(parent, 0, 512, 512);
        part_of(parent, 0, 512, 513); // sub-buffer-range 1025/1024 created:
        part_of(parent, 0, 512, -256); // sub-buffer-range 18446744073709551872/1024
        part_of(parent, 0, 0, 0); // sub-buffer-range 0/1
        clCreateSubBuffer(parent, 0, 1, V(0, 1), NULL); // sub-buffer-range CL_BUFFER_CREATE_TYPE_REGION
        clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, NULL, NULL); // invalid-pointer
        part_of(parent, 0, 256, 1);
        part_of(parent, 0, 128, 1); // sub-buffer-alignment 128/256 'in bits'
        part_of(parent, 0, 257, 1); // sub-buffer-alignment 257/256
        part_of(part, 0, 0, 1); // memory-type 'itself a sub-buffer'
        part_of(IMAGE(IMAGE2D, 4, 4), 0, 0, 1); // memory-type
        """,
        write_target(tmp_path, mem_base_addr_align=2048),
    )


def test_flags_and_host_pointers(tmp_path):
    play(
        tmp_path,
        """
        flagged(CL_MEM_READ_WRITE | CL_MEM_READ_ONLY); // memory-flags 'CL_MEM_READ_WRITE and CL_MEM_READ_ONLY'
        flagged(CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY); // memory-flags
        flagged(1ul << 40); // memory-flags 0x10000000000
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4, host, NULL);
        clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR, 4, host, NULL); // memory-flags
        clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, host, NULL); // memory-flags
        part_of(flagged(CL_MEM_READ_ONLY), CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 0, 4);
        part_of(flagged(CL_MEM_READ_ONLY), CL_MEM_READ_WRITE, 0, 4); // memory-flags 'a parent buffer'
        part_of(flagged(CL_MEM_HOST_NO_ACCESS), CL_MEM_HOST_READ_ONLY, 0, 4); // memory-flags
        part_of(flagged(0), CL_MEM_ALLOC_HOST_PTR, 0, 4); // memory-flags inherited
        cl_image_desc *line = DESC(IMAGE1D_BUFFER, 4, .buffer = flagged(CL_MEM_WRITE_ONLY));
        clCreateImage(context, CL_MEM_READ_ONLY, RGBA8, line, NULL, NULL); // memory-flags
        clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 4, 0);
        clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0); // memory-flags CL_MEM_SVM_FINE_GRAIN_BUFFER
        clSVMAlloc(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, 0); // memory-flags
        clSVMAlloc(context, CL_MEM_ALLOC_HOST_PTR, 4, 0); // memory-flags 'for buffers'
        flagged(CL_MEM_USE_HOST_PTR); // host-pointer 'NULL host_ptr'
        clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 4, host, NULL); // host-pointer
        clCreateImage(context, CL_MEM_COPY_HOST_PTR, RGBA8, DESC(IMAGE1D, 4), NULL, NULL); // host-pointer
        clCreateImage2D(context, 0, RGBA8, 4, 4, 0, host, NULL); // host-pointer
        peek(IMAGE(IMAGE1D, 4), 0, 4); // memory-type image1d
        clEnqueueReadImage(queue, flagged(0), CL_TRUE, ZERO, V(1, 1, 1), 0, 0, host, NOW); // memory-type
        ASK(clGetImageInfo, size_t, flagged(0), CL_IMAGE_WIDTH); // memory-type
        """,
    )
