from harness import write_target
from rules.scenes import play

TILES = "cl_kernel k = KERNEL(kernel void tiles(local char *a, local char *b) {});"


def test_local_memory_of_the_device(tmp_path, quirks):
    scenes = f"""
        {TILES} size_t most = device_limit(CL_DEVICE_LOCAL_MEM_SIZE);
        clSetKernelArg(k, 0, most - 128, NULL); clSetKernelArg(k, 1, 128, NULL); launch(k, 1, 0);
        clSetKernelArg(k, 1, 129, NULL); launch(k, 1, 0); // local-memory-size "'b' 129"
        clEnqueueTask(queue, k, NOW); // local-memory-size
        clSetKernelArg(k, 0, 1ul << 63, NULL); clSetKernelArg(k, 1, (1ul << 63) + 1, NULL);
        launch(k, 1, 0); // local-memory-size '18,446,744,073,709,551,617 bytes'
        clSetKernelArg(k, 0, -1, NULL); clSetKernelArg(k, 1, 2, NULL); launch(k, 1, 0); // local-memory-size
        """
    play(tmp_path, scenes, flags=quirks, env={"DRY": "1"})


def test_a_target(tmp_path):
    play(
        tmp_path,
        """
        cl_kernel k = KERNEL(kernel void own(local char *a) { volatile local char own[256]; own[*a] = own[1]; });
        clSetKernelArg(k, 0, 768, NULL); launch(k, 1, 0);
        clSetKernelArg(k, 0, 769, NULL); launch(k, 1, 0); // local-memory-size 1025/1024 'its own 256'
        k = KERNEL(typedef struct { char c[240]; } S; kernel void fits(S s, global int *g, local int *l) {});
        clSetKernelArg(k, 0, 240, host); set_buffer(k, 1, NULL); clSetKernelArg(k, 2, 1000, NULL); launch(k, 1, 0);
        k = KERNEL(typedef struct { char c[241]; } S; kernel void over(S s, global int *g, local int *l) {});
        clSetKernelArg(k, 0, 241, host); set_buffer(k, 1, NULL); clSetKernelArg(k, 2, 4, NULL);
        launch(k, 1, 0); // parameter-size 257/256
        """,
        write_target(tmp_path, local_mem_size=1024, max_parameter_size=256),
    )


def test_nvidia_keeps_some_local_memory(tmp_path):
    scenes = """
        cl_kernel k = KERNEL(kernel void tile(local int *a) {});
        clSetKernelArg(k, 0, 49148, NULL); launch(k, 1, 0);
        clSetKernelArg(k, 0, 49152, NULL); launch(k, 1, 0); // local-memory-size 49156/49152 'padding 4'
        k = KERNEL(kernel void pair(local uchar *a, local int4 *b) {});
        clSetKernelArg(k, 0, 14, NULL); clSetKernelArg(k, 1, 49136, NULL); launch(k, 1, 0);
        clSetKernelArg(k, 0, 15, NULL); launch(k, 1, 0); // local-memory-size 49168/49152 'padding 17'
        k = KERNEL(kernel void both(local uchar *a) { local volatile long few[4]; few[*a] = 1; });
        clSetKernelArg(k, 0, 49112, NULL); launch(k, 1, 0);
        clSetKernelArg(k, 0, 49113, NULL); launch(k, 1, 0); // local-memory-size 49153/49152 'its own 32'
        k = KERNEL(kernel void own(global int *a) { local volatile int all[12288]; all[*a] = 1; });
        set_buffer(k, 0, NULL); launch(k, 0, 0);
        """
    play(tmp_path, scenes, "--target=nvidia-h200")
