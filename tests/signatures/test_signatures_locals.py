"""The size of a kernel's own __local variables, for drivers that do not report it."""

import pytest

from clcheck.signatures import Compiler, may_define_locals, read_source

COMPILER = Compiler((), (3, 0), 64, True, True)


@pytest.mark.parametrize(
    ("before", "body", "expected"),
    [
        ("", "local int a[10]; a[0] = 1;", (40, 4, True)),
        ("", "__local float4 a[2][3], b; local short c; a[0][0] = b + c;", (114, 2, True)),
        ("#define SHARED __local\n#define N (4 * 8)\n", "SHARED long a[N]; a[0] = 1;", (256, 8, True)),
        ("typedef struct { char c; int i; } pair;", "volatile local pair a[3]; a[0].c = 1;", (24, 4, True)),
        ("typedef local int tile[16];", "tile a; a[0] = 1;", (64, 4, True)),
        ("", "local int unused[1000]; local char a; a = 1;", (1, 1, True)),
        ("", "local int a[__SOME_COMPILER_MACRO]; local int b; a[0] = b;", (4, 4, False)),
        ("", "local int *p = argument; *p = 1;", None),
    ],
)
def test_sizes(before, body, expected):
    source = f"{before} kernel void k(local int *argument) {{ {body} }}"
    assert read_source(source, "", COMPILER, cwd="/", with_locals=True).local_data.get("k") == expected
    assert may_define_locals(source, "") == bool(expected)
