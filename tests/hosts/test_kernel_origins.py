"""Every way to get a kernel, and what is read from its source."""

import json
import subprocess
from pathlib import Path

import pytest
from harness import check, compile_main, write_target
from hosts.workloads import NO_INFORMATION, compile_library

COMMON = r"""
#define OK(call) need((call) == CL_SUCCESS, #call)
#define KERNEL(name) "kernel void " name "(global int *out, constant int *table) { out[0] = table[0]; }"
static cl_program from_source(const char *source) { return clCreateProgramWithSource(context, 1, &source, 0, 0); }
static cl_kernel named(cl_program program, const char *name) {
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  need(kernel != NULL, name);
  return kernel;
}
static void run_with(cl_kernel kernel, size_t bytes) {
  OK(set_buffer(kernel, 0, buffer_of(4)));
  OK(set_buffer(kernel, 1, buffer_of(bytes)));
  OK(launch(kernel, 1, 1));
  OK(clFinish(queue));
}
static void overrun(cl_kernel kernel) { run_with(kernel, device_limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE) + 4); }
static void overrun_in_callback(cl_program program, void *name) { overrun(named(program, name)); }
static unsigned char binary[1 << 22];
static size_t binary_of(cl_program program) {
  size_t size;
  unsigned char *start = binary;
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, NULL));
  return size;
}
static cl_program from_binary(size_t size) {
  const unsigned char *start = binary;
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &start, NULL, NULL);
  OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  return program;
}
static cl_program compiled(const char *source) {
  cl_program program = from_source(source);
  OK(clCompileProgram(program, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
  return program;
}
"""


def run_main(folder, body, *options, before="", **keywords):
    return check(folder, compile_main(folder, body, before=COMMON + before), *options, **keywords)


def found(run, *fields):
    return [tuple(each.get(field) for field in ("rule", "kernel", *fields)) for each in run.findings]


EVERY_WAY = r"""
overrun(named(program_from(KERNEL("source"), NULL), "source"));

const char *parts[] = {"kernel void pieces(global int *out, NOT", "constant int *table) {}"};
cl_program pieces = clCreateProgramWithSource(context, 2, parts, (size_t[]){strlen(parts[0]) - 3, 0}, NULL);
OK(clBuildProgram(pieces, 1, &device, "-w", NULL, NULL));
overrun(named(pieces, "pieces"));

cl_program units[] = {compiled(KERNEL("linked")), compiled("int helper(void) { return 1; }")};
overrun(named(clLinkProgram(context, 0, NULL, "", 2, units, NULL, NULL, NULL), "linked"));

cl_program unit = compiled(KERNEL("library"));
unit = clLinkProgram(context, 0, NULL, "-create-library", 1, &unit, NULL, NULL, NULL);
overrun(named(clLinkProgram(context, 0, NULL, NULL, 1, &unit, NULL, NULL, NULL), "library"));

overrun(named(from_binary(binary_of(program_from(KERNEL("binary"), ""))), "binary"));

cl_kernel both[2];
OK(clCreateKernelsInProgram(program_from(KERNEL("first") KERNEL("second"), ""), 2, both, NULL));
overrun(both[0]), overrun(both[1]);

cl_kernel original = kernel_from(KERNEL("clone"));
run_with(original, 4);
cl_kernel clone = clCloneKernel(original, NULL);
OK(clReleaseKernel(original));
OK(launch(clone, 1, 1));
overrun(clone);

cl_program again = program_from("kernel void rebuilt(global int *out, SPACE int *table) {}", "-DSPACE=global");
cl_kernel harmless = named(again, "rebuilt");
overrun(harmless);
OK(clReleaseKernel(harmless));
OK(clBuildProgram(again, 0, NULL, "-DSPACE=constant", NULL, NULL));
overrun(named(again, "rebuilt"));
"""


def assert_every_way_is_checked(folder, *options):
    run = run_main(folder, EVERY_WAY, *options)
    kernels = ["source", "pieces", "linked", "library", "binary", "first", "second", "clone", "rebuilt"]
    assert sorted(found(run, "arg")) == [("constant-arg-size", each, "table") for each in sorted(kernels)], run.stderr
    assert [run.summary["counts"][each["id"]] for each in run.findings] == [1] * len(kernels)
    assert (run.status, run.summary["launches"], run.summary["unchecked"]) == (1, 12, [])


@pytest.mark.parametrize("options", [(), ("--no-clearances",)])
def test_every_way_to_a_kernel(tmp_path, options):
    assert_every_way_is_checked(tmp_path, *options)


def test_every_way_to_a_kernel_on_a_newer_driver(tmp_path, newer_driver):
    assert_every_way_is_checked(tmp_path)


def test_kernels_made_in_callbacks(tmp_path):
    body = """
    OK(clBuildProgram(from_source(KERNEL("built")), 0, NULL, "", overrun_in_callback, "built"));
    cl_program unit = compiled(KERNEL("linked"));
    cl_program linked = clLinkProgram(context, 0, NULL, "", 1, &unit, overrun_in_callback, "linked", NULL);
    OK(clReleaseProgram(linked));
    """
    run = run_main(tmp_path, body)
    assert found(run, "arg") == [("constant-arg-size", each, "table") for each in ("built", "linked")], run.stderr
    assert (run.status, run.summary["unchecked"]) == (1, [])


SPIR_V = r"""
#define OP(code, ...) (sizeof((cl_uint[]){__VA_ARGS__}) / 4 + 1) << 16 | code, __VA_ARGS__
enum { VOID = 1, INT, GLOBAL, CONSTANT, TYPE, FUNCTION, OUT, TABLE, LABEL, BOUND };
const cl_uint il[] = { /* kernel void k(global int *, constant int *) {} */
  0x07230203, 0x10000, 0, BOUND, 0, OP(17, 4), OP(17, 6), OP(14, 2, 2), OP(15, 6, FUNCTION, 'k'), OP(3, 3, 102000),
  OP(19, VOID), OP(21, INT, 32, 0), OP(32, GLOBAL, 5, INT), OP(32, CONSTANT, 0, INT),
  OP(33, TYPE, VOID, GLOBAL, CONSTANT), OP(54, VOID, FUNCTION, 0, TYPE), OP(55, GLOBAL, OUT), OP(55, CONSTANT, TABLE),
  OP(248, LABEL), 1 << 16 | 253, 1 << 16 | 56};
cl_program program = clCreateProgramWithIL(context, il, sizeof il, NULL);
OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
cl_kernel kernel = named(program, "k");
overrun(kernel);
launch(kernel, 1 << 20, 1 << 20);
"""


def test_il_is_checked_or_named_as_unchecked(tmp_path, newer_driver):
    if "cl_khr_il_program" not in newer_driver:
        pytest.skip("this driver takes no IL")
    run = run_main(tmp_path, SPIR_V)
    is_named = any("its IL has no argument information" in each for each in run.summary["unchecked"])
    assert run.rules == ["constant-arg-size"] * (not is_named) + ["work-group-size"], run.stderr


OPTIONS = r"""
const char *options[] = {NULL, "", "-DA=1", " -w  -DB ", "-cl-kernel-arg-info", "-w -cl-kernel-arg-info -DC"};
for (int i = 0; i < 6; i++) {
  cl_program programs[3] = {program_from(KERNEL("k"), options[i]), from_source(KERNEL("k"))};
  OK(clCompileProgram(programs[1], 0, NULL, options[i], 0, NULL, NULL, NULL, NULL));
  programs[2] = clLinkProgram(context, 0, NULL, i % 2 ? "" : NULL, 1, &programs[1], NULL, NULL, NULL);
  for (int p = 0; p < 3; p++) {
    char text[100] = "";
    size_t size = 0;
    OK(clGetProgramBuildInfo(programs[p], device, CL_PROGRAM_BUILD_OPTIONS, 0, NULL, &size));
    OK(clGetProgramBuildInfo(programs[p], device, CL_PROGRAM_BUILD_OPTIONS, size, text, NULL));
    printf("%d %d [%s] %zu\n", i, p, text, size);
  }
}
"""


def assert_options_are_as_bare(folder):
    run = run_main(folder, OPTIONS)
    assert run.stdout == subprocess.check_output([folder / "app"], text=True)
    assert (run.status, run.findings) == (0, [])


def test_the_added_option_is_hidden(tmp_path):
    assert_options_are_as_bare(tmp_path)


def test_the_added_option_is_hidden_on_a_newer_driver(tmp_path, newer_driver):
    assert_options_are_as_bare(tmp_path)


def test_a_context_with_several_devices(tmp_path):
    body = r"""
    cl_device_id devices[2];
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    cl_kernel kernel = kernel_from(KERNEL("k"));
    for (int i = 0; i < 2; i++) queue = clCreateCommandQueue(context, devices[i], 0, NULL), run_with(kernel, 4);
    overrun(kernel);
    cl_program for_one = from_source(KERNEL("one"));
    OK(clBuildProgram(for_one, 1, &devices[1], "", NULL, NULL));
    overrun(named(for_one, "one"));
    """
    run = run_main(tmp_path, body, env={"POCL_DEVICES": "basic pthread"})
    assert found(run) == [("constant-arg-size", "k"), ("constant-arg-size", "one")], run.stderr
    assert (run.status, run.summary["launches"]) == (1, 4)


SUB_DEVICES = r"""
static cl_device_id parts[64];
static void open_parts(void) {
  cl_device_partition_property each_one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
  OK(clCreateSubDevices(device, each_one, 2, parts, NULL));
  context = clCreateContext(NULL, 2, parts, NULL, NULL, NULL);
}
"""
TWO_UNITS = {"POCL_MAX_PTHREAD_COUNT": "2", "POCL_PTHREAD_MIN_THREADS": "2"}


def test_a_context_keeps_its_sub_devices(tmp_path):
    body = r"""
    open_parts();
    queue = clCreateCommandQueue(context, parts[1], 0, NULL);
    overrun(kernel_from(KERNEL("k")));
    cl_device_id again;
    char name[256];
    OK(clRetainDevice(parts[1]) || clReleaseDevice(parts[1]) || clReleaseContext(context));
    OK(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof again, &again, NULL));
    OK(clGetDeviceInfo(again, CL_DEVICE_NAME, sizeof name, name, NULL));
    """
    run = run_main(tmp_path, body, before=SUB_DEVICES, env=TWO_UNITS)
    assert (run.status, found(run)) == (1, [("constant-arg-size", "k")]), run.stderr


@pytest.mark.parametrize(
    "ending",
    [
        "clReleaseContext(context);",
        "cl_mem last = buffer_of(4); clReleaseContext(context); clReleaseMemObject(last); open_device();",
    ],
    ids=["at once", "after its last child"],
)
def test_a_context_that_is_gone_keeps_no_sub_devices(tmp_path, ending):
    body = f"open_parts(); {ending}\nclReleaseDevice(parts[0]); clReleaseDevice(parts[1]);\nclReleaseDevice(parts[1]);"
    run = run_main(tmp_path, body, "--on-violation=block", before=SUB_DEVICES, env=TWO_UNITS)
    assert [(each["rule"], each["stack"][0]["line"]) for each in run.findings] == [("use-after-release", 3)]


CACHED = r"""
FILE *cache = fopen("cache", "r");
size_t size = cache ? fread(binary, 1, sizeof binary, cache) : binary_of(program_from(KERNEL("k"), ""));
if (!cache) fwrite(binary, 1, size, fopen("cache", "w"));
cl_kernel kernel = named(from_binary(size), "k");
overrun(kernel);
if (argc > 1) launch(kernel, 1 << 20, 1 << 20);
"""


def test_a_binary_with_no_argument_information(tmp_path):
    env = {"LD_PRELOAD": str(compile_library(tmp_path, NO_INFORMATION))}
    fresh = run_main(tmp_path, CACHED, env=env)
    assert (found(fresh, "arg"), fresh.summary["unchecked"]) == ([("constant-arg-size", "k", "table")], [])

    cached = check(tmp_path, tmp_path / "app", env=env)
    (sentence,) = cached.summary["unchecked"]
    assert (cached.status, cached.findings) == (0, [])
    assert "kernel 'k'" in sentence and "delete the cached binary" in sentence and sentence in cached.stderr
    assert check(tmp_path, tmp_path / "app", "--fail-on-unchecked", env=env).status == 3
    assert "work-group-size" in check(tmp_path, [tmp_path / "app", "badly"], env=env).rules


def test_sizes_come_through_options_includes_and_typedefs(tmp_path):
    Path(tmp_path, "include").mkdir()
    header = "typedef struct { char tag; float3 at[ROWS]; } row;\ntypedef row rows[2];\n"
    Path(tmp_path, "include", "rows.h").write_text(header)
    body = r"""
    const char *extent = "#include \"rows.h\"\nkernel void extent(global int *o, constant rows *table) {}";
    cl_kernel kernel = named(program_from(extent, "-I include -D ROWS=3"), "extent");
    run_with(kernel, 128);
    run_with(kernel, 127);
    const char *table = "#include <rows.h>\nconstant rows data = {{1}};"
                        "kernel void table(global int *o, global int *i) { o[0] = data[1].at[i[0] & 1].x; }";
    run_with(named(program_from(table, "-Iinclude -DROWS=31"), "table"), 4);
    cl_program large = program_from(table, "-Iinclude -DROWS=32");
    remove("include/rows.h");
    run_with(named(large, "table"), 4);
    run_with(named(from_binary(binary_of(large)), "table"), 4);

    cl_program header = from_source("typedef struct { int a[10]; } ten;");
    cl_program unit = from_source("#include \"t.h\"\nkernel void embedded(global int *o, constant ten *table) {}");
    OK(clCompileProgram(unit, 0, NULL, "", 1, &header, (const char *[]){"t.h"}, NULL, NULL));
    run_with(named(clLinkProgram(context, 0, NULL, "", 1, &unit, NULL, NULL, NULL), "embedded"), 36);
    """
    run = run_main(tmp_path, body, write_target(tmp_path, max_constant_buffer_size=1024))
    assert found(run, "actual", "limit") == [
        ("constant-arg-extent", "extent", 127, 128),
        ("constant-program-size", None, 1056, 1024),
        ("constant-program-size", None, 1056, 1024),
        ("constant-arg-extent", "embedded", 36, 40),
    ], run.stderr
    assert not [each for each in run.summary["unchecked"] if "target" not in each]


UNSURE_TABLE = "#ifdef __clang__\n#define N 4\n#else\n#define N 999999\n#endif\nconstant int lanes[N] = {1};\n"


@pytest.mark.parametrize(
    ("source", "named"),
    [
        ("kernel void k(global int *out, constant int *table) <% %>", "kernel 'k': the source will not parse"),
        ("kernel void j() {} kernel void k(global int *out, constant int table<:4:>) {}", "kernel 'k': its decl"),
        (UNSURE_TABLE + "kernel void k(global int *out, global int *i) { out[0] = lanes[i[0] & 3]; }", "'lanes'"),
    ],
    ids=["source", "declaration", "size"],
)
def test_what_cannot_be_read_is_unchecked_and_no_error(tmp_path, source, named):
    run = run_main(tmp_path, f'run_with(named(program_from({json.dumps(source)}, "-cl-std=CL1.2"), "k"), 16);')
    (sentence,) = run.summary["unchecked"]
    assert (run.status, run.findings) == (0, [])
    assert named in sentence
