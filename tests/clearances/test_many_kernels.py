"""Kernels that look alike share their questions, and each still gets its own findings, name and counts."""

import json
import random
from pathlib import Path

import pytest
from clearances.questions import check_and_count
from harness import check, compile_c, compile_main, write_target
from rules.scenes import HELPERS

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
    options = (write_target(folder, **LIMITS), "--on-violation=block", "--quiet", *options)
    run, questions = check_and_count(folder, command, *options, env={"POCL_DEVICES": "basic"})
    assert run.status == 1, run.stderr
    creations = questions["clCreateKernel"] + questions["clCreateKernelsInProgram"]
    passing = ("timestamp", "pid")
    records = [{key: value for key, value in each.items() if key not in passing} for each in run.records]
    return sorted(json.dumps(each, sort_keys=True) for each in records), creations


@pytest.mark.parametrize(
    ("seed", "way", "has_tables"),
    [(1, "named", False), (2, "named", True), (3, "listed", False), (4, "threads", True), (5, "fork", False)],
)
def test_each_kernel_is_checked_as_if_it_had_been_asked_about(tmp_path, program, seed, way, has_tables):
    count, forms = 120, random.Random(seed).choices(FORMS + WITH_TABLES * has_tables, k=120)
    forms[:40:7] = [PLAIN] * 6  # the first to be met, which are described without the source
    kernels = [form.replace("NAME", f"k{index}") for index, form in enumerate(forms)]
    (tmp_path / "kernels.cl").write_text(PRELUDE + TABLES * has_tables + "\n".join(kernels))
    expected, each_alone = observe(tmp_path, [program, way, str(count)], "--no-clearances")
    records, questions = observe(tmp_path, [program, way, str(count)])
    assert records == expected
    assert sum('"constant-arg-extent"' in each for each in records) > 10
    assert questions < each_alone / 8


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
    run, questions = check_and_count(tmp_path, compile_main(tmp_path, body))
    assert [(each["rule"], each["kernel"]) for each in run.findings] == [("arg-index", run.stdout)]
    assert run.summary["unchecked"] == []
    assert questions["clCreateKernelsInProgram"] < 10


def test_kernels_with_tables_of_their_own_share_clearances(tmp_path):
    body = """
    enum { COUNT = 200 };
    char *source = malloc(200 * COUNT), *end = source, name[10];
    for (int i = 0; i < COUNT; i++) {
      end += sprintf(end, "constant int t%d[%d] = {1}; ", i, 1 + i);
      end += sprintf(end, "kernel void k%d(global int *a, constant int *b) { *a = t%d[*b]; }", i, i);
    }
    cl_program program = program_from(source, "");
    cl_mem buffer = buffer_of(232);
    for (int i = 0; i < COUNT; i++) {
      sprintf(name, "k%d", i);
      cl_kernel kernel = clCreateKernel(program, name, NULL);
      set_buffer(kernel, 0, buffer), set_buffer(kernel, 1, buffer), launch(kernel, 0, 0), clFinish(queue);
    }
    """
    target = write_target(tmp_path, max_constant_buffer_size=1024)
    run, questions = check_and_count(tmp_path, compile_main(tmp_path, body), target, "--ignore=constant-program-size")
    peaks = {each["kernel"]: each["peak"]["constant_bytes"] for each in run.records if "peak" in each}
    assert peaks == {f"k{index}": 232 + 4 * (1 + index) for index in range(200)}
    assert [each["message"].split(";")[0] for each in run.findings] == [
        "kernel 'k198' uses 1,028 bytes of constant memory ('t198' 796, 'b' 232)",
        "kernel 'k199' uses 1,032 bytes of constant memory ('t199' 800, 'b' 232)",
    ]
    assert questions["clCreateKernel"] < 20 and questions["clEnqueueNDRangeKernel"] < 10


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


PARTICULAR_PLUGIN = """
from clcheck.plugin import Launch, Problem, SetArgument, rule

@rule("third-of-five", on=SetArgument)
def third_of_five(call):
    if call.argument and call.argument.index == 2 and len(call.kernel.parameters) == 5:
        yield Problem("it is")

@rule("by-name", on=Launch)
def by_name(launch):
    if launch.kernel.name == "k7" or launch.arguments[0].name == "first_of_77":
        yield Problem("it is")
"""


def test_a_rule_that_depends_on_one_kernel_is_asked_once_for_each(tmp_path):
    body = """
    enum { COUNT = 300 };
    char *source = malloc(100 * COUNT), *end = source, name[10];
    for (int i = 0; i < COUNT; i++)
      end += sprintf(end, "kernel void k%d(int first_of_%d%s) {}", i, i, i == 5 ? ", int b, int c, int d, int e" : "");
    cl_program program = program_from(source, "");
    for (int i = 0; i < 3 * COUNT; i++) {
      sprintf(name, "k%d", i % COUNT);
      cl_kernel kernel = clCreateKernel(program, name, NULL);
      for (int index = 0; index < (i % COUNT == 5 ? 5 : 1); index++) clSetKernelArg(kernel, index, sizeof i, &i);
      launch(kernel, 0, 0), clFinish(queue), clReleaseKernel(kernel);
    }
    """
    (tmp_path / "rules.py").write_text(PARTICULAR_PLUGIN)
    run, questions = check_and_count(tmp_path, compile_main(tmp_path, body), "--plugin=rules.py")
    found = [(each["rule"], each["kernel"], run.summary["counts"][each["id"]]) for each in run.findings]
    assert found == [("third-of-five", "k5", 3), ("by-name", "k7", 3), ("by-name", "k77", 3)]
    assert questions["clEnqueueNDRangeKernel"] == 300
    assert questions["clSetKernelArg"] < 10
