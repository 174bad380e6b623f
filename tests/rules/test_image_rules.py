from harness import write_target
from rules.scenes import play


def test_sizes(tmp_path):
    sides = {"2d_max_width": 20, "2d_max_height": 19, "3d_max_width": 8, "3d_max_height": 7, "3d_max_depth": 6}
    sides |= {"_max_array_size": 5, "_max_buffer_size": 30}
    play(
        tmp_path,
        """
        IMAGE(IMAGE1D, 20); IMAGE(IMAGE2D, 20, 19); IMAGE(IMAGE3D, 8, 7, 6); IMAGE(IMAGE2D_ARRAY, 20, 19, 0, 5);
        IMAGE(IMAGE1D_ARRAY, 20, 999, 999, 5); IMAGE(IMAGE1D_BUFFER, 30, .buffer = buffer_of(120));
        IMAGE(IMAGE1D, 21); // image-size 21/20 CL_DEVICE_IMAGE2D_MAX_WIDTH
        IMAGE(IMAGE2D, 20, 20); // image-size 20/19
        IMAGE(IMAGE3D, 9, 8, 7); // image-size 9/8 + image-size 8/7 + image-size 7/6
        IMAGE(IMAGE1D_ARRAY, 20, 0, 0, 6); // image-size 6/5
        IMAGE(IMAGE2D_ARRAY, 1, 1, 0, 0); // image-size 0/1 array_size
        IMAGE(IMAGE1D_BUFFER, 31, .buffer = buffer_of(124)); // image-size 31/30
        IMAGE(IMAGE2D, (1ul << 32) + 1, 1); // image-size 4294967297/20
        clCreateImage2D(context, 0, RGBA8, 21, 1, 0, NULL, NULL); // image-size 21/20
        clCreateImage3D(context, 0, RGBA8, 1, 1, 7, 0, 0, NULL, NULL); // image-size 7/6
        clCreateImageWithProperties(context, NULL, 0, RGBA8, DESC(IMAGE1D, 21), NULL, NULL); // image-size 21/20
        """,
        write_target(tmp_path, **{f"image{name}": most for name, most in sides.items()}),
    )


def test_formats_and_descriptions(tmp_path):
    play(
        tmp_path,
        """
        #define FORMAT(...) clCreateImage(context, 0, &(cl_image_format){__VA_ARGS__}, DESC(IMAGE1D, 4), NULL, NULL)
        #define FROM_HOST(...) clCreateImage(context, CL_MEM_COPY_HOST_PTR, RGBA8, DESC(__VA_ARGS__), host, NULL)
        clCreateImage(context, 0, NULL, DESC(IMAGE1D, 4), NULL, NULL); // image-format NULL
        FORMAT(CL_RGBA, CL_UNORM_SHORT_565); // image-format 'CL_RGBA / CL_UNORM_SHORT_565'
        FORMAT(CL_FLOAT, CL_RGBA); // image-format
        FORMAT(CL_LUMINANCE, CL_FLOAT); // warning:image-format clGetSupportedImageFormats
        cl_mem bytes = IMAGE(IMAGE1D, 4), floats = FORMAT(CL_RGBA, CL_FLOAT);
        clEnqueueCopyImage(queue, bytes, floats, ZERO, ZERO, V(1, 1, 1), NOW); // image-format 'different formats'
        clCreateImage(context, 0, RGBA8, NULL, NULL, NULL); // image-descriptor NULL
        IMAGE(BUFFER, 4); // image-descriptor image_type
        IMAGE(IMAGE2D, 4, 4, .image_row_pitch = 16); // image-descriptor 'without a host pointer'
        FROM_HOST(IMAGE3D, 4, 4, 4, 0, 16, 64); FROM_HOST(IMAGE1D_ARRAY, 4, 0, 0, 2, 0, 16);
        FROM_HOST(IMAGE2D, 4, 4, 0, 0, 12); // image-descriptor 12/16
        FROM_HOST(IMAGE2D, 4, 4, 0, 0, 17); // image-descriptor 17/16
        FROM_HOST(IMAGE3D, 4, 4, 4, 0, 16, 63); // image-descriptor 63/64
        FROM_HOST(IMAGE3D, 4, 4, 4, 0, 16, 65); // image-descriptor 'not a multiple'
        IMAGE(IMAGE1D_BUFFER, 4); // image-descriptor 'without a buffer'
        IMAGE(IMAGE1D_BUFFER, 4, .buffer = bytes); // image-descriptor 'without a buffer'
        IMAGE(IMAGE1D_BUFFER, 4, .buffer = buffer_of(15)); // image-descriptor 16/15
        IMAGE(IMAGE1D_BUFFER, 4, .buffer = (cl_mem)host); // invalid-handle image_desc.buffer
        IMAGE(IMAGE1D_BUFFER, 4, .buffer = clCreateBuffer(new_context(), 0, 16, 0, 0)); // context-mismatch
        cl_mem gone = buffer_of(16); clReleaseMemObject(gone);
        IMAGE(IMAGE1D_BUFFER, 4, .buffer = gone); // use-after-release released:
        """,
    )
