"""Random programs, read from source and compiled by PoCL: the answers must agree."""

import random
from array import array

import pyopencl as cl
import pytest

from clcheck.signatures import Compiler, read_source

SCALARS = ["char", "unsigned char", "short", "unsigned short int", "int", "unsigned", "long", "ulong", "float"]
VECTORS = [f"{name}{lanes}" for name in ("uchar", "short", "float", "long") for lanes in (2, 3, 4, 8)]
ADDRESSES = {0x119B: "global", 0x119C: "local", 0x119D: "constant", 0x119E: "private"}
ACCESSES = {0x11A0: "read_only", 0x11A1: "write_only", 0x11A2: "read_write", 0x11A3: ""}
SEEDS = range(3)

pytestmark = pytest.mark.filterwarnings("ignore::pyopencl.CompilerWarning")


@pytest.fixture(scope="module")
def context():
    for platform in cl.get_platforms():
        if "Portable" in platform.name:
            return cl.Context(platform.get_devices()[:1])
    pytest.skip("PoCL is not installed")


def read(source, context):
    device = context.devices[0]
    compiler = Compiler(tuple(device.extensions.split()), (3, 0), device.address_bits, True, True)
    return read_source(source, "", compiler, cwd=".")


def build(source, context):
    return cl.Program(context, source).build(["-cl-kernel-arg-info", "-w"], cache_dir=False)


def evaluate(source, expressions, context):
    stores = "".join(f"out[{index}] = {expression};" for index, expression in enumerate(expressions))
    program = build(f"{source}\nkernel void measure(global long *out) {{ {stores} }}", context)
    values = array("q", [0] * len(expressions))
    queue = cl.CommandQueue(context)
    buffer = cl.Buffer(context, cl.mem_flags.WRITE_ONLY, 8 * len(values))
    program.measure(queue, (1,), None, buffer)
    cl.enqueue_copy(queue, values, buffer)
    return list(values)


def random_attribute(rng):
    aligned = f"aligned({1 << rng.randrange(7)})"
    return rng.choice([""] * 6 + [f"__attribute__(({each}))" for each in ("packed", aligned, f"__packed__, {aligned}")])


def random_record(rng, types, tag="", depth=0):
    members = ""
    for index in range(rng.randint(1, 4)):
        nested = depth < 2 and rng.random() < 0.15
        base = random_record(rng, types, depth=depth + 1) if nested else rng.choice(types)
        names = [f"{name}{index}{rng.choice(['', '', '[3]', '[2][1]'])} {random_attribute(rng)}" for name in "ab"]
        members += f"{random_attribute(rng)} {base} {', '.join(names[: rng.randint(1, 2)])};"
    keyword = rng.choice(["struct", "struct", "union"])
    return f"{keyword} {random_attribute(rng)} {tag} {{ {members} }} {random_attribute(rng)}"


def random_types(rng, count):
    """Definitions, and the names of the types that they add."""
    source, names = "enum e { E0 = 2, E1 };\n", ["enum e"]
    for index in range(count):
        known = rng.sample(SCALARS + VECTORS, 8) + names[:8]
        definition = random_record(rng, known, rng.choice(["", f"tag{index}"])) if index % 4 else rng.choice(known)
        line = f"typedef {definition} T{index};\n"
        if rng.random() < 0.15:
            line = f"#pragma pack(push, {rng.choice([1, 2, 4])})\n{line}#pragma pack(pop)\n"
        source += line
        names.append(f"T{index}")
    return source, names


def random_expression(rng, depth=3):
    if not depth:
        return rng.choice(["7", "3u", "010", "0xffffffff", "5L", "'a'", "E1", "sizeof(short3)", "4000000000", "0"])
    a, b, c = (random_expression(rng, depth - 1) for _ in range(3))
    binary = f"({a} {rng.choice(['+', '-', '*', '&', '|', '^', '<', '>=', '==', '&&', '||'])} {b})"
    cast = f"({rng.choice(SCALARS[:-1])}){a}"
    return rng.choice([binary, binary, cast, f"({a} ? {b} : {c})", f"(-{a} / 3)", f"(~{a} % 5)", f"({a} >> 2)"])


@pytest.mark.parametrize("seed", SEEDS)
def test_layout(seed, context):
    source, names = random_types(random.Random(seed), 60)
    info = read(source + f"kernel void k({', '.join(f'{name} p{n}' for n, name in enumerate(names))}) {{}}", context)
    expected = evaluate(source, [f"{query}({name})" for name in names for query in ("sizeof", "__alignof__")], context)
    assert [value for parameter in info.kernels["k"] for value in (parameter.size, parameter.alignment)] == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_constant_sizes(seed, context):
    rng = random.Random(seed)
    source = """enum { E0 = 2, E1 }; typedef int Row[3]; typedef union { short a[2]; long b; } Either;
        typedef struct { char c; Row r; Either e; } Nested; typedef struct { int i; float2 v; } WithVector;\n"""
    for index in range(60):
        source += f"constant char e{index}[(ulong){random_expression(rng)} % 251 + 1] = {{0}};\n"
        element = rng.choice(["int", "Row", "Either", "Nested", "WithVector", "float4"])
        choices = ["1", "(2 + 3)", f"[{rng.randrange(9)}] = 4"] + (
            [] if element in ("float4", "WithVector") else ["{5}"]
        )
        items = rng.choices(choices, k=rng.randint(1, 12))
        source += f"constant {element} t{index}[] = {{ {', '.join(items)} }};\n"
    constants = read(source, context).constants
    assert len(constants) == 120
    expected = evaluate(source, [f"sizeof({constant.name})" for constant in constants], context)
    assert [constant.size for constant in constants] == expected


def random_parameter(rng, types, name):
    base = rng.choice(types)
    words = [rng.choice(["global", "__global", "constant", "__local"]), rng.choice(["", "const", "volatile"]), base]
    rng.shuffle(words)
    pointee = " ".join(words)
    image = f"{rng.choice(['', 'read_only', '__write_only'])} {rng.choice(['image2d_t', 'image1d_array_t'])}"
    forms = [
        f"{pointee} *",
        f"{pointee} *const restrict",
        base,
        f"const {base}",
        image,
        "sampler_t",
        "Pointer",
        "Image",
    ]
    return rng.choice([f"{form} {name}" for form in (*forms, "Pointee *")] + [f"{pointee} {name}[4]"])


@pytest.mark.parametrize("seed", SEEDS)
def test_argument_info(seed, context):
    rng = random.Random(seed)
    source, names = random_types(rng, 6)
    source += "typedef constant T1 *Pointer; typedef global const uint Pointee; typedef write_only image2d_t Image;\n"
    for index in range(20):
        parameters = [random_parameter(rng, SCALARS + VECTORS[:4] + names, f"p{n}") for n in range(rng.randint(1, 6))]
        source += f"kernel void k{index}({', '.join(parameters)}) {{}}\n"
    info, query = read(source, context), cl.kernel_arg_info
    kernels = build(source, context).all_kernels()
    assert set(info.kernels) == {kernel.function_name for kernel in kernels}
    for kernel in kernels:
        expected = [
            (
                kernel.get_arg_info(index, query.NAME),
                kernel.get_arg_info(index, query.TYPE_NAME),
                ADDRESSES[kernel.get_arg_info(index, query.ADDRESS_QUALIFIER)],
                ACCESSES[kernel.get_arg_info(index, query.ACCESS_QUALIFIER)],
                bool(kernel.get_arg_info(index, query.TYPE_QUALIFIER) & cl.kernel_arg_type_qualifier.CONST),
            )
            for index in range(kernel.num_args)
        ]
        assert [
            (p.name, p.type_name, p.address, p.access, p.const) for p in info.kernels[kernel.function_name]
        ] == expected
