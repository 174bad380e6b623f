"""Kernels that look alike share their questions, and each still gets its own findings, name and counts."""

import json
import random
from pathlib import Path

import pytest
from harness import check, compile_c, compile_main, write_target
from rules.scenes import HELPERS

COUNTING_PLUGIN = """
from clcheck.hooks import kernels
from clcheck.plugin import rule

describe, tally = kernels.describe_function, open("described", "wb", buffering=0)
kernels.describe_function = lambda *arguments: tally.write(b".") and describe(*arguments)

@rule("no-rule")
def no_rule(call):
    pass
"""
PRELUDE = "typedef struct { int words[N]; } record;\n"
TABLES = "constant int little[4] = {1}, large[N * 20] = {1};\n"
PLAIN = "kernel void NAME(global int *a, global int *b) {}"
# Each differs from another in one thing. The driver tells some of them apart, and only the source the rest.
FORMS = [
    PLAIN,
    "kernel void NAME(global int *a, global int *other) {}",
    "kernel void NAME(global int *a, global int *b, int n) {}",
    "kernel void NAME(global int *a, local int *b) {}",
    "kernel void NAME(global int *a, constant int *b) {}",
    "kernel void NAME(global int *a, constant int b[N]) {}",
    "kernel void NAME(global int *a, constant int b[50]) {}",
    "kernel void NAME(global int *a, constant record *b) {}",
    "kernel void NAME(global int *a, record b) {}",
    "kernel __attribute__((reqd_work_group_size(N, 1, 1))) void NAME(global int *a, global int *b) {}",
    "kernel void NAME(global int *a, global int *b) { local int own[N * 64]; own[*a] = *b; *b = own[a[1]]; }",
]
WITH_TABLES = [PLAIN.replace("{}", f"{{ *a = {table}[*b]; }}") for table in ("little", "large")]
LIMITS = {"max_work_group_size": 16, "max_constant_buffer_size": 1024, "local_mem_size": 1024}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_c(tmp_path_factory.mktemp("many"), Path(__file__).with_name("many_kernels.c").read_text())


def observe(folder, command, *options):
    """Every launch breaks the target's limit and is blocked, so the driver compiles none."""
    Path(folder, "count.py").write_text(COUNTING_PLUGIN)
    options = (write_target(folder, **LIMITS), "--on-violation=block", "--plugin=count.py", "--quiet", *options)
    run = check(folder, command, *options, env={"POCL_DEVICES": "basic"})
    assert (run.status, run.summary["failures"]) == (1, []), run.stderr
    passing = ("timestamp", "pid")
    records = [{key: value for key, value in each.items() if key not in passing} for each in run.records]
    return sorted(json.dumps(each, sort_keys=True) for each in records), Path(folder, "described").stat().st_size


@pytest.mark.parametrize(
    ("seed", "way", "has_tables"),
    [(1, "named", False), (2, "named", True), (3, "listed", False), (4, "threads", True), (5, "fork", False)],
)
def test_each_kernel_is_checked_as_if_it_had_been_asked_about(tmp_path, program, seed, way, has_tables):
    count, forms = 120, random.Random(seed).choices(FORMS + WITH_TABLES * has_tables, k=120)
    forms[:40:7] = [PLAIN] * 6  # the first to be met, so the first guesses may be made without the source
    kernels = [form.replace("NAME", f"k{index}") for index, form in enumerate(forms)]
    (tmp_path / "kernels.cl").write_text(PRELUDE + TABLES * has_tables + "\n".join(kernels))
    expected, each_alone = observe(tmp_path, [program, way, str(count)], "--no-clearances")
    records, described = observe(tmp_path, [program, way, str(count)])
    assert records == expected
    assert sum('"constant-arg-extent"' in each for each in records) > 10
    assert described < each_alone / 2


def test_thousands_of_kernels_from_one_call(tmp_path):
    body = """
    enum { COUNT = 1500 };
    char *source = malloc(50 * COUNT), *end = source;
    for (int i = 0; i < COUNT; i++) end += sprintf(end, "kernel void k%d(int n) {}", i);
    cl_kernel kernels[COUNT];
    need(!clCreateKernelsInProgram(program_from(source, ""), COUNT, kernels, NULL), "kernels");
    for (int i = 0; i < COUNT; i++) need(!clSetKernelArg(kernels[i], 0, sizeof i, &i), "an argument");
    char name[20];
    clGetKernelInfo(kernels[1400], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    printf("%s", name);
    clSetKernelArg(kernels[1400], 1, sizeof argc, &argc);
    """
    (tmp_path / "count.py").write_text(COUNTING_PLUGIN)
    run = check(tmp_path, compile_main(tmp_path, body), "--plugin=count.py")
    assert [(each["rule"], each["kernel"]) for each in run.findings] == [("arg-index", run.stdout)]
    assert (run.summary["failures"], run.summary["unchecked"]) == ([], [])
    assert (tmp_path / "described").stat().st_size < 10


def test_a_kernel_is_listed_with_the_devices_that_it_ran_on(tmp_path):
    body = """
    cl_command_queue second = use_two_devices();
    cl_kernel a = KERNEL(kernel void a() {}), b = KERNEL(kernel void b() {}), both = KERNEL(kernel void both() {});
    RUN(a, 1, V(1), NULL); RUN(both, 1, V(1), NULL); clFinish(queue);
    queue = second;
    RUN(b, 1, V(1), NULL); RUN(both, 1, V(1), NULL); clFinish(queue);
    """
    app = compile_main(tmp_path, body, before=f'#include "{HELPERS}"')
    run = check(tmp_path, app, env={"POCL_DEVICES": "basic pthread"})
    ran_on = {each["kernel"]: [device["name"] for device in each["devices"]] for each in run.records[:-1]}
    assert len(ran_on["a"]) == len(ran_on["b"]) == 1
    assert sorted(ran_on["a"] + ran_on["b"]) == ran_on["both"]


SHAPES_PLUGIN = """
from clcheck.plugin import Problem, SetArgument, rule

@rule("third-of-five", on=SetArgument)
def third_of_five(call):
    with open("questions", "ab") as file:
        file.write(b".")
    if call["arg_index"] == 2 and len(call.kernel.shape.parameters) == 5:
        yield Problem("it is")
"""


def test_kernels_of_other_shapes_share_what_does_not_depend_on_the_shape(tmp_path):
    body = """
    for (int count = 1; count <= 12; count++) {
      char source[300], *end = source + sprintf(source, "kernel void k%d(%s p", count, count == 9 ? "long" : "int");
      for (int i = 1; i < count; i++) end += sprintf(end, ", int p%d", i);
      strcpy(end, ") {}");
      cl_kernel kernel = kernel_from(source);
      for (int i = 0; i < count + (count == 11); i++) clSetKernelArg(kernel, i, sizeof i, &i);
      clReleaseKernel(kernel);
    }
    """
    (tmp_path / "shapes.py").write_text(SHAPES_PLUGIN)
    run = check(tmp_path, compile_main(tmp_path, body), "--plugin=shapes.py")
    found = [(each["rule"], each["kernel"]) for each in run.findings]
    assert found == [("third-of-five", "k5"), ("arg-size", "k9"), ("arg-index", "k11")]
    assert (tmp_path / "questions").stat().st_size < 30  # of 79 calls
