import math
import random
import re

import pytest
from harness import check, compile_main, write_target
from rules.scenes import play

DRY = {"DRY": "1"}
IDLE = "cl_kernel k = KERNEL(kernel void idle() {});"


def required(*sides):
    return f"KERNEL(kernel __attribute__((reqd_work_group_size{sides})) void tile() {{}})"


def test_the_device_itself(tmp_path):
    play(
        tmp_path,
        f"""
        {IDLE} size_t most = device_limit(CL_DEVICE_MAX_WORK_GROUP_SIZE);
        launch(k, most, most);
        launch(k, most + 1, most + 1); // work-group-size 4097/4096 'a local size of 241 fits'
        RUN(k, 2, V(64, 65), V(64, 65)); // work-group-size 4160/4096 '(64 x 65)'
        launch(k, 2147483647, 2147483647); // work-group-size "CUDA's grid limit"
        size_t *huge = V(1ul << 32, 1ul << 32, 2);
        RUN(k, 3, huge, huge); // work-group-size 36893488147419103232/4096
        RUN(k, 3, V(1, 1, 1), NULL);
        RUN(k, 4, V(1, 1, 1, 1), NULL); // work-dimensions 4/3
        RUN(k, 0, V(1), NULL); // work-dimensions 0/1
        RUN(k, -1, V(1), V(1)); // work-dimensions 4294967295/3
        RUN(k, 2, V(8, 8), V(8, 0)); // work-group-zero '8 x 0'
        launch(k, 64, 32);
        launch(k, 65, 32); // work-group-uniform 65/32 'up to 96' 'a local size of 13 fits'
        launch(k, 16, 32); // work-group-uniform
        RUN(k, 2, V(8, 9), V(8, 2)); // work-group-uniform 'along y'
        launch(k, 0, 0); RUN(k, 1, NULL, NULL);
        clEnqueueTask(queue, k, NOW);
        RUN(k, 1, (size_t *)8, NULL); // invalid-pointer 'cannot be read'
        """,
    )


def test_required_sizes(tmp_path):
    play(
        tmp_path,
        f"""
        cl_kernel k = {required(4, 2, 1)};
        RUN(k, 2, V(8, 8), V(4, 2)); RUN(k, 3, V(8, 8, 8), V(4, 2, 1));
        RUN(k, 2, V(8, 8), V(2, 4)); // work-group-required 2/4 'pass a local size of 4 x 2 x 1'
        RUN(k, 1, V(8), V(4)); // work-group-required 1/2
        RUN(k, 3, V(8, 8, 8), V(4, 2, 2)); // work-group-required 2/1
        RUN(k, 2, V(8, 8), NULL); // work-group-required-null
        RUN(k, 2, V(9, 8), NULL); // work-group-required-null + work-group-uniform
        clEnqueueTask(queue, k, NOW); // work-group-required 1/4
        clEnqueueTask(queue, {required(1, 1, 1)}, NOW);
        """,
    )


def test_a_target_with_small_limits(tmp_path, quirks):
    target = write_target(
        tmp_path, version="OpenCL 1.2", max_work_group_size=64, max_work_item_sizes=[32, 16, 4], address_bits=32
    )
    play(
        tmp_path,
        f"""
        {IDLE}
        RUN(k, 3, V(32, 2, 1), V(32, 2, 1)); RUN(k, 3, V(1, 16, 4), V(1, 16, 4));
        RUN(k, 2, V(13, 5), V(13, 5)); // work-group-size 65/64
        RUN(k, 3, V(33, 1, 1), V(33, 1, 1)); // work-item-size 33/32 'along x'
        RUN(k, 3, V(1, 17, 1), V(1, 17, 1)); // work-item-size 17/16 'along y'
        RUN(k, 3, V(1, 1, 5), V(1, 1, 5)); // work-item-size 5/4 'along z'
        RUN({required(32, 4, 1)}, 2, V(32, 4), NULL); // work-group-size 128/64 + work-group-required-null
        launch(k, 4294967295, 0); RUN(k, 2, V(4294967295, 4294967295), NULL);
        launch(k, 4294967296, 0); // global-size 4294967296/4294967295
        clEnqueueNDRangeKernel(queue, k, 1, V(4294967294), V(1), NULL, NOW);
        clEnqueueNDRangeKernel(queue, k, 1, V(4294967295), V(1), NULL, NOW); // global-size 4294967296/4294967295
        launch(k, 0, 0); // global-size 0/1 'only from OpenCL 2.1'
        RUN(k, 1, NULL, NULL); // global-size NULL
        """,
        target,
        flags=quirks,
        env=DRY,
    )


def test_offsets(tmp_path, quirks):
    offset = "clEnqueueNDRangeKernel(queue, k, 1, V({}), V(2), NULL, NOW);".format
    scenes = f"{IDLE}\n{offset('SIZE_MAX - 2')}\n{offset('SIZE_MAX - 1')} // global-size {2**64}/{2**64 - 1}"
    play(tmp_path, scenes, flags=quirks, env=DRY)
    scenes = f"{IDLE} launch(k, 2, 0);\n{offset(0)} // global-size 'only from OpenCL 1.1'"
    play(tmp_path, scenes, "--target=nvidia-geforce-310m")


def test_amd(tmp_path, quirks):
    play(
        tmp_path,
        f"""
        {IDLE} launch(k, 256, 256);
        launch(k, 257, 257); // work-group-size 257/256 'reqd_work_group_size(257, 1, 1)'
        RUN({required(32, 32, 1)}, 2, V(32, 32), V(32, 32));
        RUN({required(41, 25, 1)}, 2, V(41, 25), V(41, 25)); // work-group-size 1025/1024 'change reqd_work_group_size'
        launch(k, 4294967295, 1);
        launch(k, 4294967296, 1); // global-size 4294967296/4294967295 CL_INVALID_GLOBAL_WORK_SIZE
        """,
        "--target=amd-rdna2-rx6800xt",
        flags=quirks,
        env=DRY,
    )


def test_nvidia(tmp_path, quirks):
    play(
        tmp_path,
        f"""
        {IDLE} launch(k, 1024, 1024); RUN(k, 3, V(1, 1, 64), V(1, 1, 64));
        launch(k, 1025, 1025); // work-group-size 1025/1024
        launch({required(1025, 1, 1)}, 1025, 1025); // work-group-size 1025/1024
        RUN(k, 3, V(1, 1, 65), V(1, 1, 65)); // work-item-size 65/64 CL_INVALID_KERNEL_ARGS
        launch(k, 2147483647, 1); RUN(k, 2, V(1, 70000), V(1, 1));
        launch(k, 2147483648, 1); // global-size 2147483648/2147483647 'get_global_size() is wrong'
        """,
        "--target=nvidia-h200",
        flags=quirks,
        env=DRY,
    )


def test_the_limit_of_a_kernel(tmp_path, quirks):
    scenes = f"""
        {IDLE} launch(k, 64, 64);
        launch(k, 65, 65); // work-group-kernel-limit 65/64 'a local size of 13 fits'
        launch(k, 8192, 8192); // work-group-size 'a local size of 64 fits'
        launch({required(64, 1, 1)}, 128, 128); // work-group-required
        """
    play(tmp_path, scenes, flags=quirks, env={"KERNEL_LIMIT": "64", **DRY})


def test_on_nvidia_the_limit_of_a_kernel_needs_a_refusal(tmp_path, quirks):
    scenes = f"{IDLE} launch(k, 128, 128);\nlaunch(k, 129, 129); // work-group-kernel-limit 129/64"
    play(tmp_path, scenes, flags=quirks, env={"KERNEL_LIMIT": "64", "LIKE_NVIDIA": "128", **DRY})


@pytest.mark.parametrize(
    ("options", "objectors"),
    [("", 2), ("-cl-std=CL1.2", 2), ("-cl-std=CL3.0", 1), ("-cl-std=CL3.0 -cl-uniform-work-group-size", 2)],
)
def test_ragged_groups_need_both_device_and_program(tmp_path, options, objectors):
    """PoCL has no ragged groups, and the target has."""
    scene = f"""launch(clCreateKernel(program_from("kernel void k() {{}}", "{options}"), "k", 0), 9, 2);"""
    (finding,) = play(tmp_path, f"{scene} // work-group-uniform", "--target=intel-iris-xe").findings
    assert 1 + len(finding["also"] or ()) == objectors


def test_the_size_on_offer_fits(tmp_path):
    chance, caps = random.Random(1), [48, 16, 4]
    locals_ = [[chance.randint(1, 200) for _ in range(chance.randint(1, 3))] for _ in range(60)]
    launches = [([side * chance.randint(1, 9) for side in each], each) for each in locals_ if math.prod(each) > 96]
    call = "clEnqueueNDRangeKernel(queue, k, {}, 0, (size_t[]){{{}}}, (size_t[]){{{}}}, 0, 0, 0);"
    lines = [call.format(len(local), str(total)[1:-1], str(local)[1:-1]) for total, local in launches]
    app = compile_main(tmp_path, "\n".join(['cl_kernel k = kernel_from("kernel void k() {}");', *lines]))
    target = write_target(tmp_path, max_work_group_size=96, max_work_item_sizes=caps)
    findings = check(tmp_path, app, target, "--on-violation=block").findings
    hints = [each["hint"] for each in findings if each["rule"] == "work-group-size"]
    for (total, _), hint in zip(launches, hints, strict=True):
        offer = [int(each) for each in re.search(r"size of (.*) fits", hint)[1].split(" x ")]
        assert math.prod(offer) <= 96
        assert all(whole % side == 0 for whole, side in zip(total, offer, strict=True))
        assert all(side <= cap for side, cap in zip(offer, caps, strict=False))


def test_a_launch_recorded_in_a_command_buffer(tmp_path):
    scenes = f"""
        #define FIND(name) ((__typeof__(name) *)clGetExtensionFunctionAddressForPlatform(platform, #name))
        #define RECORD(size) FIND(clCommandNDRangeKernelKHR)(buffer, 0, 0, k, 1, 0, V(size), V(size), NOW, NULL)
        {IDLE} cl_command_buffer_khr buffer = FIND(clCreateCommandBufferKHR)(1, &queue, NULL, NULL);
        RECORD(16);
        RECORD(17); // work-group-size 17/16
        FIND(clReleaseCommandBufferKHR)(buffer);
        RECORD(16); // use-after-release 'a command buffer'
        """
    play(tmp_path, scenes, write_target(tmp_path, max_work_group_size=16))
