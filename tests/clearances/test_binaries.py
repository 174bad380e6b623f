"""Programs from binaries are created and built without questions, and each still stands for itself."""

import subprocess

import pytest
from clearances.questions import check_and_count
from harness import compile_main
from hosts.workloads import NO_INFORMATION, compile_library

COMMON = r"""
#include <sys/wait.h>
#include <unistd.h>
static unsigned char binary[1 << 22], *start = binary;
static void save(const char *name) {
  char source[200];
  size_t size;
  sprintf(source, "typedef struct { int x[3]; } S; kernel void %s(S value, constant int *table) {}", name);
  cl_program program = program_from(source, "-cl-kernel-arg-info");
  clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
  clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, NULL);
  FILE *file = fopen(name, "w");
  fwrite(binary, 1, size, file), fclose(file);
}
static cl_program load(const char *name, const char *options) {
  FILE *file = fopen(name, "r");
  size_t size = fread(binary, 1, sizeof binary, file);
  fclose(file);
  cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, (void *)&start, NULL, NULL);
  need(!clBuildProgram(program, 0, NULL, options, NULL, NULL), "a build");
  return program;
}
static void use(const char *name, size_t value_bytes, size_t table_bytes) {
  cl_program program = load(name, "");
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  clSetKernelArg(kernel, 0, value_bytes, binary);
  set_buffer(kernel, 1, buffer_of(table_bytes));
  clReleaseKernel(kernel), clReleaseProgram(program);
}
static const char *names[] = {"a", "b", "c", "d"};
"""
SAVING = "if (argc > 1) { for (int i = 0; i < 4; i++) save(names[i]); return 0; }\n"
BASIC = {"POCL_DEVICES": "basic"}


def run_with_saved_binaries(folder, body, *options, **env):
    app = compile_main(folder, SAVING + body, before=COMMON)
    subprocess.run(["env", "POCL_DEVICES=basic", app, "save"], cwd=folder, check=True, timeout=120)
    return check_and_count(folder, app, *options, env=BASIC | env)


def test_a_fault_among_many_is_named_after_its_own_kernel(tmp_path):
    body = """
    size_t most = device_limit(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    for (int i = 0; i < 100; i++) use(names[i % 4], 12, i == 90 ? most + 1 : 4);
    """
    run, questions = run_with_saved_binaries(tmp_path, body)
    assert [(each["rule"], each["kernel"], each["arg"]) for each in run.findings] == [
        ("constant-arg-size", "c", "table")
    ]
    assert max(questions.values()) < 10


@pytest.mark.parametrize("saving", ['save("e");', 'if (!fork()) save("e"), _exit(0); wait(NULL);'])
def test_a_binary_that_the_run_makes_later_still_has_its_source(tmp_path, saving):
    body = f'for (int i = 0; i < 4; i++) use(names[i], 12, 4);\n{saving}\nuse("e", 8, 4);'
    run, _ = run_with_saved_binaries(tmp_path, body, "--on-violation=block")
    assert [(each["rule"], each["kernel"], each["limit"]) for each in run.findings] == [("arg-size", "e", 12)]


def test_each_program_keeps_its_own_options(tmp_path):
    body = r"""
    char options[40], seen[100];
    cl_program programs[12];
    for (int i = 0; i < 12; i++) {
      sprintf(options, "-DN=%d%s", i % 3, i % 2 ? " -cl-kernel-arg-info" : "");
      programs[i] = load("a", options);
    }
    clCreateKernel(programs[0], "a", NULL);
    clBuildProgram(programs[0], 0, NULL, "-DREFUSED -cl-kernel-arg-info", NULL, NULL);
    for (int i = 0; i < 12; i++) {
      clGetProgramBuildInfo(programs[i], device, CL_PROGRAM_BUILD_OPTIONS, sizeof seen, seen, NULL);
      puts(seen);
    }
    """
    run, questions = run_with_saved_binaries(tmp_path, body)
    assert run.stdout.splitlines() == [f"-DN={i % 3}" + " -cl-kernel-arg-info" * (i % 2) for i in range(12)]
    assert run.rules == ["program-state"]
    assert questions["clBuildProgram"] == 6 + 2


def test_each_kernel_with_no_information_is_named(tmp_path):
    library = str(compile_library(tmp_path, NO_INFORMATION))
    body = "for (int i = 0; i < 40; i++) use(names[i % 4], 12, 4);"
    run, questions = run_with_saved_binaries(tmp_path, body, LD_PRELOAD=library)
    assert [each.split("'")[1] for each in run.summary["unchecked"]] == list("abcd")
    assert questions["clCreateKernel"] < 10
