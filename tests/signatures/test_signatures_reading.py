"""What read_source finds, and what it leaves unknown."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from clcheck.signatures import Compiler, SourceError, builtin_size, limits, may_define_constants, read_source

COMPILER = Compiler(("cl_khr_fp64", "__opencl_c_images"), (3, 0), 64, True, True)


def read(source, options="", compiler=COMPILER, cwd="/nonexistent", **keywords):
    info = read_source(source, options, compiler, cwd=str(cwd), **keywords)
    assert not info.constants or may_define_constants(source, options)
    return info


def sizes(source, options="", **keywords):
    return {constant.name: constant.size for constant in read(source, options, **keywords).constants}


def reach(source):
    return {constant.name: set(constant.kernels) for constant in read(source).constants}


def either(yes, no):
    return f"\n#ifdef __NV_CL_C_VERSION\n{yes}\n#else\n{no}\n#endif\n"


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("__global const float *x", ("global", "pointer", "float*", "float*", "", True, None, None, 4)),
        ("local float3 x[5]", ("local", "pointer", "float3*", "float3*", "", False, None, 80, 16)),
        ("constant S *restrict x", ("constant", "pointer", "S*", "struct s*", "", True, None, 8, 4)),
        ("global S x[]", ("global", "pointer", "S*", "struct s*", "", False, None, 8, 4)),
        ("global int (*x)[3]", ("global", "pointer", "int[3]*", "int[3]*", "", False, None, 12, 4)),
        ("global void *const x", ("global", "pointer", "void*", "void*", "", False, None, None, None)),
        ("global Missing *x", ("global", "pointer", "Missing*", "Missing*", "", False, None, None, None)),
        ("G x", ("global", "pointer", "uint*", "uint*", "", False, None, None, 4)),
        ("const unsigned short int x", ("private", "value", "ushort", "ushort", "", False, 2, None, 2)),
        ("S x __attribute__((unused))", ("private", "value", "S", "struct s", "", False, 8, None, 4)),
        ("write_only I x", ("global", "image", "I", "image2d_t", "write_only", False, None, None, None)),
        ("sampler_t x", ("private", "sampler", "sampler_t", "sampler_t", "", False, None, None, None)),
        ("queue_t x", ("private", "queue", "queue_t", "queue_t", "", False, None, None, None)),
        ("pipe int x", ("global", "pipe", "int", "int", "read_only", False, None, None, None)),
    ],
)
def test_parameter(declaration, expected):
    info = read(f"""
        typedef struct s S; struct s {{ char c; int S; }}; typedef global unsigned *G; typedef image2d_t I;
        __kernel __attribute__((reqd_work_group_size(8, 1, 1))) void k({declaration}) {{}}""")
    assert info.kernels["k"] == (("x", *expected),)
    assert not info.doubtful


def test_only_defined_kernels_are_listed():
    info = read("kernel void a(void) {} void f(int x) {} kernel void b(int x); void kernel c() {}")
    assert info.kernels == {"a": (), "c": ()}


@pytest.mark.parametrize(
    ("source", "size"),
    [
        ("constant float t = 1.0f;", 4),
        ("constant int t[] = {1, 2, 3,};", 12),
        ("constant int t[] = {[9] = 1, 2, [3] = 4};", 44),
        ("constant int t[] = {[0 ... 7] = 1};", 32),
        ("constant int t[][2] = {1, 2, 3};", 16),
        ("constant int t[][2] = {[4][1] = 1};", 40),
        ("constant int t[][2] = {[4][1] = 1, 2};", None),
        ("constant float3 t[] = {(float3)(1, 2, 3), (float3)(0)};", 32),
        ('constant char t[] = "a,}\\n" "\\x41é//";', 10),
        ("constant char t[] = {',', '\\'', '\"'};", 3),
        ('constant char t[][4] = {"ab", "cd", {1}};', 12),
        ('constant char *constant t[] = {"ab", "cd"};', 16),
        ("typedef struct { int a, b[2]; } S; constant S t[] = {1, 2, 3, {4}, (S){5}, 6};", 48),
        ("typedef constant short C; C t[3] = {0};", 6),
        ("enum { A = 3, B }; constant char t[B > 3 ? sizeof(int2) * B : 1] = {0};", 32),
        ("constant char t[(uchar)257 + (-1 < 0u) + -7 / 2 + 'a'] = {0};", 95),
        ("constant int u[] = {1, 2, 3}; constant char t[sizeof u / sizeof(u[0])] = {0};", 3),
        ("constant union { char c[5]; short s; } t = {0};", 6),
        ("constant struct { char c; struct { int a; }; } t = {0};", 8),
        ("constant struct { char c; int a; } __attribute__((packed, aligned(2))) t = {0};", 6),
        ("constant struct __attribute__((aligned)) { int a; } t = {0};", None),
        ("constant struct { bool b; } t = {0};", None),
        ("#pragma pack(push, 2)\nstruct s { char c; int a; };\n#pragma pack(pop)\nconstant struct s t = {0};", 6),
        ("typedef int V __attribute__((ext_vector_type(3))); constant V t = 0;", 16),
        ("#define S(x) #x\nconstant char t[] = S(a + b);", 6),
        ("#define L(...) {__VA_ARGS__}\n#define T(n) int##n\nconstant T(2) t[] = L(1,\n 2);", 16),
        ("#define N 1\nint f() { return N; }\n#undef N\n#define N 2\nconstant char t[N] = {0};", 2),
        ("\ufeff// é /*\r\ncons\\\r\ntant int /* ; */ t[2] = {0};\r\n\0\0", 8),
        ("#if 0\nit's \"off\n#elif UNSET || cl_khr_fp16\n#else\nconstant int t = 0;\n#endif", 4),
        ("#define N 3\nkernel void k() { typedef short T; if (1) {} constant T t[N] = {0}; }", 6),
        ("#define D(n) constant int n[2] = {0}\nkernel void k() { D(t); }", 8),
        ("typedef constant int C;\n#define L 1, 2\nkernel void k() { C t[] = {L}; }", 8),
        ("int broken(; typedef int ) T; constant int t = 1;", 4),
    ],
)
def test_constant_size(source, size):
    assert sizes(source)["t"] == size


def test_what_is_no_constant_data():
    assert not sizes("""
        constant sampler_t s = CLK_FILTER_NEAREST | CLK_ADDRESS_NONE; extern constant int e[]; global int g = 1;
        constant int *f(constant int *p);
        kernel void k(constant int *p) { constant int *q = p, *r = (constant int *)p; }""")


def test_long_table():
    values = ", ".join(["(int2)(1, 2)"] * 100_000)
    assert sizes(f"#define V {values}\nconstant int2 t[] = {{V}};") == {"t": 800_000}


def test_reach():
    assert reach("""
        #define CALL(x) f(x)
        #define DROP(x)
        #define GET(n) t##n
        constant int t1 = 1, t2 = 2, t3 = 3;
        int g(int x) { return t1; }
        int f(int x) { return g(x); }
        kernel void a(global int *p) { *p = CALL(1); }
        kernel void b(global int *p) { constant int own = 1; DROP(t3) *p = GET(2) + own; }
        kernel void c(global S *p, int t2) { p->t1 = t2; printf("t3"); /* t3 */ }
        kernel void d(global int *p) { b(p); }""") == {"t1": {"a"}, "t2": {"b", "d"}, "t3": set(), "own": {"b", "d"}}


@pytest.mark.parametrize(
    ("options", "size"),
    [("-DN=3", 3), ("-D N=3", 3), ("-D N", 1), ('-D "N=1 + 2"', 3), ('-DN="1 + 2"', 3), ("-DN=2 -UN", None)],
)
def test_macro_options(options, size):
    assert sizes("constant char t[N] = {0};", options) == {"t": size}


def test_predefined_macros():
    source = """
        #if defined cl_khr_fp64 && __IMAGE_SUPPORT__ && __ENDIAN_LITTLE__ && defined(__FAST_RELAXED_MATH__)
        constant char t[__OPENCL_C_VERSION__] = {0}, u[__OPENCL_VERSION__ + sizeof(size_t)] = {0};
        #endif"""
    narrow = COMPILER._replace(address_bits=32)
    assert sizes(source, "-cl-fast-relaxed-math -cl-std=CL2.0", compiler=narrow) == {"t": 200, "u": 304}
    assert sizes(source) == {}


def test_includes(tmp_path):
    (tmp_path / "my dir").mkdir()
    (tmp_path / "my dir/a.h").write_text('#pragma once\n#include "b.h"\nconstant char t[B + C + E] = {0};')
    (tmp_path / "my dir/b.h").write_text("#define B 1")
    (tmp_path / "c.h").write_text("#ifndef __C_H__\n#define __C_H__\n#define C 2\n#endif")
    source = '#define NAME "c.h"\n#include NAME\n#include "x/e.h"\n#include <a.h>\n#include "a.h"'
    info = read(source, '-I "my dir"', cwd=tmp_path, headers={"x/e.h": "#define E 4"})
    assert [constant.size for constant in info.constants] == [7]


@pytest.mark.parametrize(
    ("prelude", "size"),
    [
        (either("#define N 1", "#define N 2"), None),
        (either("#define N 2", "#define N 2"), 2),
        (either("#define N 2", "#error unsupported"), 2),
        (either("#define M 1", "") + "#ifndef M\n#define M 2\n#endif\n#define N M", None),
        (either("#define M 1", "#define M 2") + "#if M > 0\n#define N 2\n#endif", 2),
        (either("enum { N = 1 };", "enum { N = 2 };"), None),
        (either("typedef int T;", "typedef char T;") + "#define N sizeof(T)", None),
        ("struct s { char a;" + either("char b;", "") + "};\n#define N sizeof(struct s)", None),
        (either("#pragma pack(1)", "") + "int f(); struct s { char a; int b; };\n#define N sizeof(struct s)", None),
        (either("int f() { return 1; }", "") + "#define N 2", 2),
        (either("#include <vendor.h>", "") + "#define N 2", 2),
        ("#define N __AMDGCN_WAVEFRONT_SIZE", None),
        ("#if __clang_major__ > 3\n#define N 1\n#else\n#define N 2\n#endif", None),
        ("#if __has_builtin(x)\n#define N 1\n#else\n#define N 2\n#endif", None),
        ("#if defined(__clang__) && defined(UNSET)\n#define N 1\n#else\n#define N 2\n#endif", 2),
        ("#if __OPENCL_C_VERSION__ >= CL_VERSION_1_1\n#define N 2\n#endif", 2),
    ],
)
def test_size_that_may_depend_on_the_compiler(prelude, size):
    assert sizes(f"{prelude}\nconstant char t[N] = {{0}}; constant int u = 0;") == {"t": size, "u": 4}


def test_constant_that_may_not_exist_or_be_reached():
    source = (
        either("", "constant int maybe = 1;")
        + f"constant int sure = 1, unreached = 2, table[] = {{1, {either('2', '')}}};"
        + f"kernel void k() {{ f(maybe, sure, table); {either('', 'f(unreached);')} }}"
    )
    assert sizes(source) == {"maybe": None, "sure": 4, "unreached": 4, "table": None}
    assert reach(source) == {"maybe": set(), "sure": {"k"}, "unreached": set(), "table": {"k"}}


@pytest.mark.parametrize(
    ("source", "doubtful"),
    [
        (either("#define A constant", "#define A global") + "kernel void k(int n, A int *p) {}", True),
        (f"kernel void k(int n, int l {either(', int m', '')}) {{}}", True),
        (either("typedef constant int *P;", "typedef global int *P;") + "kernel void k(int n, P p) {}", True),
        (either("typedef constant int T;", "typedef global int T;") + "kernel void k(int n, T *p) {}", True),
        (either("typedef int T;", "typedef char T;") + "kernel void k(int n, global T *p) {}", False),
        (either("#define R __restrict", "#define R") + "kernel void k(int n, global int *R p) {}", False),
        (either("__attribute__((reqd_work_group_size(1,1,1)))", "") + "kernel void k(int n) {}", False),
        (f"kernel void k(int n) {{ {either('f();', 'g();')} }}", False),
    ],
)
def test_doubtful_kernel(source, doubtful):
    info = read(source + " kernel void other(int n) {}")
    assert info.doubtful == ({"k"} if doubtful else set())
    assert info.kernels["k"][0].size == 4


def doubling(first, step):
    return first + "".join(step.format(n + 1, n) for n in range(60))


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("kernel void k(int", "will not parse"),
        ("kernel void k(int a b c) {}", "will not parse"),
        ("#if 1", "no #endif"),
        ("#error no", "#error"),
        ('#include "self.h"', "nested"),
        ('#include "/dev/zero"', "cannot read"),
        ('#include "fifo"', "cannot read"),
        (" " * (limits.MAX_CHARACTERS + 1), "size limit"),
        (doubling("#define A0 x\n", "#define A{0} A{1} A{1}\n") + "A60", "limit"),
        ("#define F(x) x x x x\n" + "F(" * 40 + "1" + ")" * 40, "limit"),
        ("#define G(x) x##x\n#define F(x) G(x)\n" + "F(" * 60 + "a" + ")" * 60, "limit"),
        ("#if 1\n" * 5000 + "#endif\n" * 5000, "nested"),
    ],
    ids=lambda value: value[:24],
)
def test_source_error(source, cause, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0.5 if cause == "limit" else 60)
    os.mkfifo(tmp_path / "fifo")
    with pytest.raises(SourceError, match=cause):
        read(source, cwd=tmp_path, headers={"self.h": '#include "self.h"'})
    assert capfd.readouterr() == ("", "")


def test_threads_share_nothing():
    source = "#define T(n) int##n\n#define M(x) (x * 2)\nconstant T(2) t[M(N)] = {0};"
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: sizes(source, f"-DN={n}")["t"], range(1, 200)))
    assert results == [16 * n for n in range(1, 200)]


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        ("kernel void k(global int *p) {} // constant int t = 1;", "", False),
        ("kernel void k(__constant const float *restrict p, constant int q[4]) {}", "", False),
        ("#define T float\nkernel void k(constant T *p) { constant T *q = p + f(1, 2); }", "", False),
        ("__constant sampler_t s = A | B; int my_constant = 1;", "", False),
        ("#define T(n) float##n", "", False),
        ("constant int *p, t = 1;", "", True),
        ("constant int *constant p = 0;", "", True),
        ("#define P(a, b) a##b\nP(con, stant) int t = 1;", "", True),
        ("#define T int t = 1; int\nconstant T *p;", "", True),
        ("#define D(x) x, t = 1\nD(constant int *p);", "", True),
        ("C int t = 1;", "-DC=__constant", True),
        ('# include "a.h"', "", True),
    ],
)
def test_precheck(source, options, expected):
    assert may_define_constants(source, options) is expected


def test_builtin_size():
    names = ("float3", "uint", "unsigned int", "half", "long unsigned", "size_t", "bool", "long long", "int*", "")
    assert [builtin_size(name, 32) for name in names] == [16, 4, 4, 2, 8, 4, None, None, None, None]


def test_cheap_functions_import_no_parser():
    code = (
        "import sys, clcheck.signatures as s; s.may_define_constants('constant int *p;', ''); s.builtin_size('', 64);"
        "assert not {'pcpp', 'pycparser', 'dataclasses'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


def test_parameters_that_differ_only_in_their_last_word():
    source = """
    typedef struct s { int x, y; } S;
    kernel void a(S one, const S two, global S *three, unsigned short four) {}
    kernel void b(S S, const S, global S *restrict, unsigned short, struct s) {}
    typedef struct later L;
    kernel void c(constant L *early) {}
    struct later { int x[3]; };
    kernel void d(constant L *late) {}
    """
    kernels = read(source).kernels
    found = {name: [(each.name or None, each.size or each.extent) for each in kernels[name]] for name in kernels}
    assert found == {
        "a": [("one", 8), ("two", 8), ("three", 8), ("four", 2)],
        "b": [("S", 8), (None, 8), (None, 8), (None, 2), (None, 8)],
        "c": [("early", None)],
        "d": [("late", 12)],
    }
