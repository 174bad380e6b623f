import subprocess
import sys
from pathlib import Path

import pytest
from harness import check, compile_c, require
from hosts.workloads import LIBRARY, MAIN, assert_seen, compile_workload

from clcheck.runner.names import short_name


def places(finding, *, library=False):
    return [
        (each.get("function"), Path(each["file"]).name if each.get("file") else None, each.get("line"))
        for each in finding["stack"]
        if library or not each.get("library")
    ]


@pytest.mark.parametrize("flags", ["-O0", "-O2 -fomit-frame-pointer", "-O0 -gdwarf-4", "-O0 -no-pie", "-O0 -gz"])
def test_functions_in_headers_have_their_own_files_and_lines(tmp_path, flags):
    (tmp_path / "first.h").write_text("#include <CL/cl.h>\nstatic inline int ask(void) {\n return !clFinish(0); }\n")
    source = '#define CL_TARGET_OPENCL_VERSION 300\n#include "first.h"\nint main(void) {\n return ask(); }'
    (finding,) = check(tmp_path, compile_c(tmp_path, source, *flags.split())).findings
    assert places(finding, library=True) == [("ask", "first.h", 3), ("main", "app.c", 4)]


def test_an_unrolled_loop_is_one_site(tmp_path):
    source = '#include "example.h"\nint main(void) {\n#pragma GCC unroll 4\nfor (int i = 0; i < 4; i++) clFinish(0);\n}'
    run = check(tmp_path, compile_c(tmp_path, source, "-O3"))
    assert list(run.summary["counts"].values()) == [4]


def test_without_debug_information_there_are_symbols_and_offsets(tmp_path):
    (finding,) = check(tmp_path, compile_workload(tmp_path, MAIN, "-g0")).findings
    assert places(finding, library=True) == [("set_buffer", None, None), ("work", None, None), ("main", None, None)]
    assert all(0 < each["offset"] < 1000 for each in finding["stack"])


THREAD = """#include <pthread.h>
static void *start(void *none) { work(); return none; }
int main(void) { pthread_t thread; pthread_create(&thread, 0, start, 0); pthread_join(thread, 0); }"""


@pytest.mark.parametrize("main", [MAIN, THREAD], ids=["main", "thread"])
def test_a_stripped_program_has_offsets_that_its_debug_build_resolves(tmp_path, main):
    app = compile_workload(tmp_path, main)
    subprocess.run(["strip", app, "-o", tmp_path / "stripped"], check=True)
    (finding,) = check(tmp_path, tmp_path / "stripped").findings
    assert {Path(each["module"]).name for each in finding["stack"]} == {"stripped"}
    offsets = [hex(each["offset"]) for each in finding["stack"]]
    names = subprocess.check_output(["addr2line", "-fe", app, *offsets], text=True).splitlines()[::2]
    assert names == ["set_buffer", "work", "main" if main is MAIN else "start"]


def test_without_binutils_exported_symbols_remain(tmp_path):
    app = compile_workload(tmp_path, MAIN, "-rdynamic")
    run = check(tmp_path, ["/usr/bin/env", "PATH=/usr/bin:/bin", app], env={"PATH": str(tmp_path)})
    assert_seen(run)
    assert [each.get("function") for each in run.findings[0]["stack"]] == [None, None, "main"]


BINDINGS = """\
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
namespace docking { template <class T> struct Scorer {
  int bind(cl::Kernel &kernel, const std::vector<cl::Buffer> &tables) const { return 1 + kernel.setArg(0, tables[0]); }
}; }
int main() {
  cl::Context context(CL_DEVICE_TYPE_ALL);
  cl::Program program(context, "kernel void k(constant int *table) {}", true);
  cl::Kernel kernel(program, "k");
  auto limit = context.getInfo<CL_CONTEXT_DEVICES>()[0].getInfo<CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE>();
  std::vector<cl::Buffer> tables{cl::Buffer(context, CL_MEM_READ_ONLY, limit + 4)};
  docking::Scorer<float>().bind(kernel, tables);
  return cl::CommandQueue(context).enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1)) || cl::finish();
}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_the_cpp_bindings(tmp_path, level):
    flags = (level, "-DCL_HPP_CL_1_2_DEFAULT_BUILD")  # PoCL 5 refuses the bindings' default, -cl-std=CL2.0
    run = check(tmp_path, compile_c(tmp_path, BINDINGS, *flags, name="app.cpp", compiler=require("c++")))
    assert (run.rules, run.summary["launches"]) == (["constant-arg-size"], 1)
    assert places(run.findings[0]) == [("docking::Scorer<float>::bind", "app.cpp", 4), ("main", "app.cpp", 12)]
    assert places(run.findings[0], library=True)[0][1] == "opencl.hpp"


def test_a_stripped_cpp_library_has_demangled_names(tmp_path):
    source = "namespace n { void go(int, const char *) { work(); } }"
    library = compile_workload(tmp_path, source, "-shared", "-fPIC", "-s", name="lib.cpp", compiler=require("c++"))
    run = check(tmp_path, [sys.executable, "-c", f"import ctypes; ctypes.CDLL('{library}')._ZN1n2goEiPKc()"])
    assert "n::go" in [each.get("function") for each in run.findings[0]["stack"]]


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("work.constprop.0", "work.constprop.0"),
        ("a::b(int, char const*) const &", "a::b"),
        ("a::b[abi:cxx11](void (*)(int)) [clone .cold]", "a::b"),
        ("(anonymous namespace)::run(int)", "(anonymous namespace)::run"),
        ("main::{lambda(int)#1}::operator()(int) const", "main::{lambda#1}::operator()"),
        ("A::f() const::{lambda()#2}::operator()() const", "A::f::{lambda#2}::operator()"),
        ("std::enable_if<!is<A>::value, int>::type K::set<A>(unsigned int, A const&)", "K::set<A>"),
        ("void f<std::vector<int, std::allocator<int> > >(int)", "f<...>"),
        ("unsigned int g<unsigned int>()", "g<unsigned int>"),
        ("bool operator< <A>(A, A)", "operator< <A>"),
        ("A::operator->() const", "A::operator->"),
        ("A::operator unsigned long() const", "A::operator unsigned long"),
        ("operator new[](unsigned long)", "operator new[]"),
        ("<core::Kernel as Drop>::drop", "<core::Kernel as Drop>::drop"),
        ("broken(", "broken("),
    ],
)
def test_short_names(name, short):
    assert short_name(name) == short


PYTHON = """\
import numpy, pyopencl as cl
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
kernel = cl.Kernel(cl.Program(context, "kernel void k(constant int *table) {}").build(), "k")
table = cl.Buffer(context, cl.mem_flags.READ_ONLY, context.devices[0].max_constant_buffer_size + 4)
def score():
    kernel(queue, (1,), (1,), table)
for _ in range(100):
    score()
    score()
queue.finish()
"""


def test_python_sites_are_the_users_lines(tmp_path):
    (tmp_path / "döck.py").write_text(PYTHON)
    run = check(tmp_path, [sys.executable, "döck.py"])
    assert list(map(places, run.findings)) == [[("score", "döck.py", 7), ("<module>", "döck.py", n)] for n in (9, 10)]
    assert [run.summary["counts"][each["id"]] for each in run.findings] == [100, 100]
    assert "pyopencl" not in run.stderr


def test_python_threads_and_native_code_below_them(tmp_path):
    library = compile_workload(tmp_path, LIBRARY, "-shared", "-fPIC")
    script = (
        f"import ctypes, threading\ndef go():\n  ctypes.CDLL('{library}').run()\nthreading.Thread(target=go).start()"
    )
    (tmp_path / "host.py").write_text(script)
    (finding,) = check(tmp_path, [sys.executable, "host.py"]).findings
    assert [each[0] for each in places(finding)] == ["set_buffer", "work", "run", "go"]
