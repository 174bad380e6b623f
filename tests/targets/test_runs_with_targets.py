"""What a run with targets answers to the program, and what it records of each kernel."""

import pytest
from harness import check, compile_main, write_target

ASK = r"""
cl_kernel plain = kernel_from("kernel void plain(void) {}");
cl_kernel fixed = kernel_from("__attribute__((reqd_work_group_size(512, 1, 1))) kernel void fixed(void) {}");
for (int again = 0; again < 3; again++) { /* the later answers come from clearances */
#define SHOW(name) printf(#name " %zu\n", device_limit(CL_DEVICE_##name))
  SHOW(MAX_WORK_GROUP_SIZE); SHOW(MAX_CONSTANT_BUFFER_SIZE); SHOW(MAX_CONSTANT_ARGS); SHOW(LOCAL_MEM_SIZE);
  SHOW(MEM_BASE_ADDR_ALIGN); SHOW(MAX_MEM_ALLOC_SIZE); SHOW(ADDRESS_BITS); SHOW(IMAGE2D_MAX_WIDTH);
  size_t sides[3], most;
  clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
  printf("x %zu\ny %zu\nz %zu\n", sides[0], sides[1], sides[2]);
  clGetKernelWorkGroupInfo(plain, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
  printf("plain %zu\n", most);
  clGetKernelWorkGroupInfo(fixed, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most, NULL);
  printf("fixed %zu\n", most);
}
"""
ADAPT = """
cl_kernel kernel = kernel_from("kernel void k(constant int *table, local int *tile) { local volatile int own[16];"
                               " own[get_local_id(0) % 16] = tile[0]; }");
cl_ulong own;
size_t group;
clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof own, &own, NULL);
clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof group, &group, NULL);
set_buffer(kernel, 0, buffer_of(device_limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE)));
clSetKernelArg(kernel, 1, (device_limit(CL_DEVICE_LOCAL_MEM_SIZE) - own) / 4 * 4, NULL);
return launch(kernel, group, group) || clFinish(queue);
"""


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ask")
    program = compile_main(folder, ASK)

    def ask(*options):
        lines = check(folder, program, *options).stdout.splitlines()
        assert lines == lines[: len(lines) // 3] * 3
        return {name: int(value) for name, value in map(str.split, lines)}

    return ask


def test_answers_are_the_tightest_of_all_targets(tmp_path, answers):
    first = write_target(tmp_path, "first", max_work_group_size=64, max_work_item_sizes=[64, 2, 64], address_bits=32)
    second = write_target(
        tmp_path, "second", max_work_group_size=128, max_work_item_sizes=[128, 128, 1], max_constant_args=3
    )
    third = write_target(tmp_path, "third", mem_base_addr_align=32768, max_mem_alloc_size=4096, image2d_max_width=10)
    lowered = {"MAX_WORK_GROUP_SIZE": 64, "x": 64, "y": 2, "z": 1, "plain": 64, "fixed": 64, "MAX_CONSTANT_ARGS": 3}
    lowered |= {"MEM_BASE_ADDR_ALIGN": 32768, "MAX_MEM_ALLOC_SIZE": 4096, "IMAGE2D_MAX_WIDTH": 10}
    real = answers()
    assert answers(first, second, third) == real | lowered


def test_answers_never_promise_more_than_the_real_device(tmp_path, answers):
    roomy = write_target(tmp_path, max_work_group_size=2**20, max_constant_buffer_size=2**40, mem_base_addr_align=64)
    assert answers(roomy)["MAX_CONSTANT_BUFFER_SIZE"] < 2**40
    unsteady = {"MAX_MEM_ALLOC_SIZE": 0}  # follows the machine's free memory
    assert answers(roomy) | unsteady == answers() | unsteady


def test_a_required_size_lifts_amds_answer(answers):
    given = answers("--target=amd-vega20-rocm")
    assert (given["MAX_WORK_GROUP_SIZE"], given["plain"], given["fixed"]) == (256, 256, 1024)


@pytest.mark.parametrize("target", ["nvidia", "amd", "desktop", "mobile", "opencl-minimum"])
def test_a_program_that_uses_all_it_is_told_of_stays_clean(tmp_path, target):
    run = check(tmp_path, compile_main(tmp_path, ADAPT), f"--target={target}")
    assert (run.rules, run.status) == ([], 0), run.stderr


def test_peaks_and_the_matrix(tmp_path):
    body = """
    cl_kernel wide = kernel_from("kernel void wide(constant int *a, constant int *b, local int *c) {}");
    cl_kernel slim = kernel_from("kernel void slim(void) {}");
    for (size_t i = 1; i <= 40; i++) {
      set_buffer(wide, 0, buffer_of(i == 20 ? 5000 : i));
      set_buffer(wide, 1, buffer_of(100));
      clSetKernelArg(wide, 2, i == 30 ? 3000 : 8, NULL);
      launch(wide, 512, i == 10 ? 512 : 8);
      launch(slim, 8, 8);
    }
    clFinish(queue);
    """
    run = check(tmp_path, compile_main(tmp_path, body), "--target=amd-vega20-rocm", "--target=nvidia-h200")
    kernels = {each["kernel"]: each for each in run.records if each["event"] == "kernel"}
    peak = {"constant_bytes": 5100, "constant_args": 2, "work_group_size": 512, "local_bytes": 3000}
    assert (kernels["wide"]["peak"], kernels["wide"]["launches"]) == (peak, 40)
    assert [each["failed"] for each in kernels["wide"]["devices"]] == [[], ["work-group-size"], []]
    rows = {words[0]: words[1:] for words in map(str.split, run.stderr.splitlines())}
    assert rows["wide"] == ["fits", "work-group-size", "fits"]
    assert rows["slim"] == ["fits"] * 3


def test_a_table_over_the_limit_fails_every_kernel_of_its_program(tmp_path):
    body = """
    launch(kernel_from("constant int table[20000] = {1}; kernel void k(void) {}"), 1, 1);
    clFinish(queue);
    """
    run = check(tmp_path, compile_main(tmp_path, body), "--target=nvidia-h200")
    (kernel,) = [each for each in run.records if each["event"] == "kernel"]
    assert [each["failed"] for each in kernel["devices"]] == [[], ["constant-program-size"]]


@pytest.mark.parametrize(("size", "named"), [(256, 0), (257, 1)])
def test_an_unknown_limit_by_attribute_is_named_once_it_matters(tmp_path, size, named):
    source = f"__attribute__((reqd_work_group_size({size}, 1, 1))) kernel void k(void) {{}}"
    program = compile_main(tmp_path, f'launch(kernel_from("{source}"), {size}, {size}); clFinish(queue);')
    run = check(tmp_path, program, "--target=amd-vega-apu-windows")
    assert run.rules == []
    assert sum("reqd_work_group_size" in each for each in run.summary["unchecked"]) == named
