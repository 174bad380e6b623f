"""Every way into OpenCL, on three loaders."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from harness import check, compile_c
from hosts.workloads import HERE, LIBRARY, MAIN, PYOPENCL, assert_seen, compile_library, compile_workload

MINI_LOADER = (HERE / "mini_loader.c").read_text()
NO_LOADER = ("-ldl",)
OPEN = 'dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), name)'


@pytest.fixture(autouse=True)
def mini_driver(monkeypatch):
    monkeypatch.setenv("MINI_DRIVER", Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip())


@pytest.fixture(params=["ocl-icd", "pyopencl", "no layers"])
def loader(request, tmp_path):
    if request.param == "ocl-icd":
        found = subprocess.check_output(["cc", "-print-file-name=libOpenCL.so"], text=True)
        return Path(found.strip()).resolve()
    if request.param == "pyopencl":
        package = Path(find_spec("pyopencl").origin).parent
        return next(iter([*package.glob(".libs/libOpenCL*"), *package.parent.glob("pyopencl.libs/libOpenCL*")]))
    return compile_library(tmp_path, MINI_LOADER, name="libmini.c")


def linked_to(loader):
    return (str(loader), f"-Wl,-rpath,{loader.parent}", "-ldl")


def opener(folder, library, mode="RTLD_NOW"):
    source = f'#include <dlfcn.h>\nint main(void) {{ ((void (*)(void))dlsym(dlopen("{library}", {mode}), "run"))(); }}'
    return compile_c(folder, source, libraries=NO_LOADER)


def test_linked(tmp_path, loader):
    app = compile_workload(tmp_path, libraries=linked_to(loader))
    assert_seen(check(tmp_path, app, env={"LD_BIND_NOW": "1"}))


@pytest.mark.parametrize("look_up", [None, "dlsym(RTLD_DEFAULT, name)", "dlsym(RTLD_NEXT, name)"])
def test_a_plugin_whose_loader_is_opened_locally(tmp_path, loader, look_up):
    libraries = ("-Wl,--no-as-needed", *linked_to(loader))
    plugin = compile_workload(tmp_path, LIBRARY, "-shared", "-fPIC", look_up=look_up, name="p.c", libraries=libraries)
    assert_seen(check(tmp_path, opener(tmp_path, plugin)))


def test_dlopen_by_path(tmp_path, loader):
    app = compile_workload(tmp_path, look_up=f'dlsym(dlopen("{loader}", RTLD_LAZY), name)', libraries=NO_LOADER)
    assert_seen(check(tmp_path, app))


@pytest.mark.parametrize(
    "look_up",
    [
        OPEN,
        "dlsym(RTLD_DEFAULT, name)",
        "dlsym(RTLD_NEXT, name)",
        "dlsym(dlopen(NULL, RTLD_NOW), name)",
        'dlvsym(dlopen("libOpenCL.so.1", RTLD_NOW), name, "OPENCL_1.0")',
        'dlvsym(RTLD_DEFAULT, name, "OPENCL_1.0")',
        'dlvsym(RTLD_NEXT, name, "OPENCL_1.0")',
    ],
)
def test_every_kind_of_lookup(tmp_path, look_up):
    main = 'int main(void) { dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_GLOBAL); work(); }'
    assert_seen(check(tmp_path, compile_workload(tmp_path, main, "-O2", look_up=look_up, libraries=NO_LOADER)))


def test_closing_and_opening_again(tmp_path):
    main = """int main(void) {
      for (int i = 0; i < 12; i++) { loader = dlopen("libOpenCL.so.1", RTLD_NOW); work(); dlclose(loader); }
    }"""
    (tmp_path / "loader.h").write_text("static void *loader;")
    flags = ("-include", "dlfcn.h", "-include", tmp_path / "loader.h")
    app = compile_workload(tmp_path, main, *flags, look_up="dlsym(loader, name)", libraries=NO_LOADER)
    assert_seen(check(tmp_path, app), times=12)


@pytest.mark.parametrize("pyopencl_first", [True, False])
@pytest.mark.parametrize("look_up", [None, OPEN])
def test_two_loaders_in_one_process(tmp_path, pyopencl_first, look_up):
    plugin = compile_workload(tmp_path, LIBRARY, "-shared", "-fPIC", look_up=look_up)
    parts = [PYOPENCL, f"import ctypes; ctypes.CDLL({str(plugin)!r}).run()\n"]
    loaders = "print(len({line.split()[-1] for line in open('/proc/self/maps') if 'libOpenCL' in line}))"
    run = check(tmp_path, [sys.executable, "-c", "".join(parts[:: 1 if pyopencl_first else -1]) + loaders])
    assert run.stdout == "2\n"
    assert_seen(run, times=2)


def test_lookups_that_fail_without_clcheck_fail_with_it(tmp_path):
    source = r"""
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    #define TELL(look_up) (printf("%d", !!(look_up)), printf("%d ", !!dlerror()))
    static void probe(const char *name) {
      TELL(dlsym(RTLD_DEFAULT, name)), TELL(dlsym(RTLD_NEXT, name)), TELL(dlsym(dlopen(NULL, RTLD_NOW), name));
      TELL(dlsym(dlopen("libm.so.6", RTLD_NOW), name)), TELL(dlvsym(RTLD_DEFAULT, name, "OPENCL_1.0"));
      TELL(dlvsym(RTLD_DEFAULT, name, "OPENCL_9.9")), puts(name);
    }
    int main(void) {
      for (int round = 0; round < 3; round++) {
        probe("clGetPlatformIDs"), probe("clSetKernelArgMemPointerINTEL"), probe("clNothing"), probe("clock");
        dlopen("libOpenCL.so.1", RTLD_NOW | (round ? RTLD_GLOBAL : RTLD_LOCAL));
      }
    }"""
    app = compile_c(tmp_path, source, libraries=NO_LOADER)
    run = check(tmp_path, app)
    assert run.stdout == subprocess.check_output([app], text=True)
    assert run.stdout.startswith("01 01 01 01 01 01 clGetPlatformIDs")
    assert run.status == 3


@pytest.mark.parametrize("way", ["static loader", "RTLD_DEEPBIND"])
def test_a_route_that_is_out_of_sight_does_not_pass(tmp_path, way):
    if way == "static loader":
        app = compile_workload(tmp_path, MAIN, HERE / "mini_loader.c", libraries=NO_LOADER)
    else:
        plugin = compile_workload(tmp_path, LIBRARY, "-shared", "-fPIC", name="plugin.c")
        app = opener(tmp_path, plugin, "RTLD_NOW | RTLD_DEEPBIND")
    run = check(tmp_path, app)
    assert (run.status, run.findings) == (3, [])


# Like a profiler, it looks at new kernels before the program has them, and adds events of its own.
TRACER = r"""
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#define REAL(function) ({ static __typeof__(function) *real; const char *name = #function; real ?: (real = FIND); })
cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count) {
  char text[64];
  cl_int status = REAL(clCreateKernelsInProgram)(program, room, kernels, count);
  clGetKernelInfo(kernels[0], CL_KERNEL_FUNCTION_NAME, sizeof text, text, NULL);
  return printf("kernel %s\n", text), status;
}
cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info what, size_t room, void *value, size_t *size) {
  return REAL(clGetKernelInfo)(kernel, what, room, value, size);
}
cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  return puts("set"), REAL(clSetKernelArg)(kernel, index, size, value);
}
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                              const size_t *global, const size_t *local, cl_uint count, const cl_event *list,
                              cl_event *unused) {
  cl_event own;
  cl_int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, count, list, &own);
  REAL(clWaitForEvents)(1, &own);
  REAL(clReleaseEvent)(own);
  return puts("launch"), status;
}
"""
TRACE = "kernel k\nset\nset\nlaunch\nlaunch\nlaunch\n"


@pytest.mark.parametrize("optimise", ["-O0", "-O2"])
@pytest.mark.parametrize("find", ["dlsym(RTLD_NEXT, name)", OPEN])
def test_a_preload_after_the_shim(tmp_path, find, optimise):
    tracer = compile_library(tmp_path, TRACER, f"-DFIND={find}", optimise)
    run = check(tmp_path, compile_workload(tmp_path), env={"LD_PRELOAD": str(tracer)})
    assert run.stdout == TRACE
    assert_seen(run)


@pytest.mark.parametrize("find", ["dlsym(RTLD_NEXT, name)", OPEN])
def test_a_preload_before_the_shim(tmp_path, find):
    tracer = compile_library(tmp_path, TRACER, f"-DFIND={find}")
    run = check(tmp_path, ["sh", "-c", f'LD_PRELOAD="{tracer}:$LD_PRELOAD" {compile_workload(tmp_path)}'])
    assert run.stdout == TRACE
    assert_seen(run)


def test_a_preload_that_hooks_dlsym_too(tmp_path):
    source = r"""
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    #include <string.h>
    void *dlsym(void *handle, const char *name) {
      void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
      if (!strcmp(name, "clCreateKernelsInProgram") || !strcmp(name, "clock")) puts(name);
      return real(handle, name);
    }"""
    main = 'int main(void) { dlsym(RTLD_DEFAULT, "clock"); work(); }'
    app = compile_workload(tmp_path, main, look_up=OPEN, libraries=NO_LOADER)
    run = check(tmp_path, app, env={"LD_PRELOAD": str(compile_library(tmp_path, source))})
    assert run.stdout == "clock\nclCreateKernelsInProgram\n"
    assert_seen(run)


LAYER = r"""
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <stdio.h>
static cl_icd_dispatch own;
static long (*next)();
static long launch(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
  return dprintf(1, "launch\n"), next(a, b, c, d, e, f, g, h, i);
}
cl_int clGetLayerInfo(cl_uint what, size_t room, cl_uint *version, size_t *size) {
  return what == 0x4240 ? *version = 100, CL_SUCCESS : CL_INVALID_VALUE;
}
cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count, const cl_icd_dispatch **table) {
  next = (void *)target->clEnqueueNDRangeKernel;
  own.clEnqueueNDRangeKernel = (void *)launch;
  *table = &own, *own_count = sizeof own / sizeof(void *);
  return CL_SUCCESS;
}
cl_int clInitLayerWithProperties(cl_uint count, const void *target, cl_uint *own_count, void *table, void *unused) {
  return clInitLayer(count, target, own_count, table);
}
"""


@pytest.mark.parametrize("host", ["linked", "dlsym", "pyopencl"])
def test_a_layer(tmp_path, host):
    app = [sys.executable, "-c", PYOPENCL]
    if host != "pyopencl":
        app = compile_workload(tmp_path, look_up=OPEN if host == "dlsym" else None)
    run = check(tmp_path, app, env={"OPENCL_LAYERS": os.fspath(compile_library(tmp_path, LAYER))})
    assert run.stdout == "launch\n" * 3
    assert_seen(run)
