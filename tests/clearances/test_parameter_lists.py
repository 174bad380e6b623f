"""One clearance serves kernels with any parameter list, and each kernel still gets its own findings and peaks."""

import random
from typing import NamedTuple

import pytest
from clearances.questions import check_and_count
from harness import compile_main, write_target

KERNELS, MOST_BYTES, MOST_CONSTANTS, MOST_PARAMETER_BYTES = 250, 1024, 3, 56
# A range of 0 has the driver check a launch without compiling it.
SCRIPT = r"""
const char *source = NULL;
getdelim((char **)&source, &(size_t){0}, 0, fopen("kernels.cl", "r"));
cl_program program = program_from(source, "");
cl_mem mapped = buffer_of(16), doomed = NULL;
clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_READ, 0, 16, 0, NULL, NULL, NULL);
cl_kernel kernel;
char verb[20], zeros[64] = "";
for (size_t index, size; scanf("%19s %zu %zu", verb, &index, &size) == 3;) {
  if (verb[0] == 'k') kernel = clCreateKernel(program, verb, NULL);
  if (!strcmp(verb, "buffer")) set_buffer(kernel, index, buffer_of(size));
  if (!strcmp(verb, "mapped")) set_buffer(kernel, index, mapped);
  if (!strcmp(verb, "released")) set_buffer(kernel, index, doomed = buffer_of(size));
  if (!strcmp(verb, "local")) clSetKernelArg(kernel, index, size, NULL);
  if (!strcmp(verb, "value")) clSetKernelArg(kernel, index, size, zeros);
  if (!strcmp(verb, "clone")) kernel = clCloneKernel(kernel, NULL);
  if (strcmp(verb, "launch")) continue;
  if (doomed) clReleaseMemObject(doomed), doomed = NULL;
  launch(kernel, 0, 0);
  clFinish(queue);
  clReleaseKernel(kernel);
}
"""


class Type(NamedTuple):
    text: str
    verb: str
    size: int = 8  # in the block of parameters


TYPES = [
    Type("global int *", "buffer"),
    Type("global const int *", "buffer"),
    Type("constant int *", "buffer"),
    Type("constant triple *", "buffer"),
    Type("local int *", "local"),
    Type("char", "value", 1),
    Type("triple", "value", 12),
]


def plan(chance, is_faulty):
    """A kernel's parameters, for each how it is set and to how many bytes, and the bytes of its own __local array."""
    types = chance.choices(TYPES, k=chance.randint(0, 7 if is_faulty else 3))
    sizes = range(16, 700 if is_faulty else 300, 4)
    steps = [(each.verb, each.size if each.verb == "value" else chance.choice(sizes)) for each in types]
    if is_faulty and types and chance.random() < 0.5:
        index = chance.randrange(len(types))
        steps[index] = chance.choice(["unset", "mapped", "released"]) if types[index].verb == "buffer" else "unset", 16
    return types, steps, chance.choice([0, chance.choice(sizes)])


def expectation(types, steps, own):
    def sizes(space):
        pairs = zip(types, steps, strict=True)
        return [size * (verb != "unset") for each, (verb, size) in pairs if each.text.startswith(space)]

    verbs, constant, local = [verb for verb, _ in steps], sizes("constant"), [own, *sizes("local")]
    holds = {
        "arg-unset": "unset" in verbs,
        "arg-released": "released" in verbs,
        "mapped-write": "mapped" in verbs and types[verbs.index("mapped")] is TYPES[0],
        "constant-total-size": sum(constant) > MOST_BYTES,
        "constant-arg-count": len(constant) > MOST_CONSTANTS,
        "local-memory-size": sum(local) > MOST_BYTES,
        "parameter-size": sum(each.size for each in types) > MOST_PARAMETER_BYTES,
    }
    peak = {"constant_bytes": sum(constant), "local_bytes": sum(local), "constant_args": len(constant)}
    return {rule for rule in holds if holds[rule]}, peak | {"work_group_size": 0}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compile_main(tmp_path_factory.mktemp("lists"), SCRIPT)


def play(folder, program, chance, plans, most_local_bytes=MOST_BYTES):
    source, script = ["typedef struct { int x, y, z; } triple;"], []
    for name, (types, steps, own) in plans.items():
        parameters = ", ".join(f"{each.text} {name}_{index}" for index, each in enumerate(types))
        body = f"local volatile char own[{own}]; own[get_local_id(0)] = 1;" * bool(own)
        source.append(f"kernel void {name}({parameters}) {{ {body} }}")
        script += [f"{name} 0 0", *(f"{verb} {index} {size}" for index, (verb, size) in enumerate(steps))]
        script += ["clone 0 0"] * (chance.random() < 0.1) + ["launch 0 0"]
    (folder / "kernels.cl").write_text("\n".join(source))
    target = write_target(
        folder,
        max_constant_buffer_size=MOST_BYTES,
        local_mem_size=most_local_bytes,
        max_constant_args=MOST_CONSTANTS,
        max_parameter_size=MOST_PARAMETER_BYTES,
    )
    return check_and_count(folder, program, target, "--on-violation=block", "--quiet", input="\n".join(script))


@pytest.mark.parametrize("seed", range(3))
def test_findings_and_peaks_are_those_of_each_list(tmp_path, program, seed):
    chance = random.Random(seed)
    plans = {f"k{number}": plan(chance, chance.random() < 0.6) for number in range(KERNELS)}
    run, _ = play(tmp_path, program, chance, plans)
    peaks = {each["kernel"]: each["peak"] for each in run.records if each["event"] == "kernel"}
    for name, each in plans.items():
        findings = [finding for finding in run.violations if finding["kernel"] == name]
        assert ({finding["rule"] for finding in findings}, peaks[name]) == expectation(*each), each
        assert all(finding["arg"] == f"{name}_{finding['arg_index']}" for finding in findings if finding["arg"])
    assert len(set(run.rules)) == 7


def test_new_lists_of_known_parameters_are_no_questions(tmp_path, program):
    chance = random.Random(0)
    plans = {f"k{number}": plan(chance, is_faulty=False) for number in range(KERNELS)}
    run, questions = play(tmp_path, program, chance, plans, most_local_bytes=32768)
    assert len({tuple(types) for types, _, _ in plans.values()}) > 90
    assert (run.violations, run.summary["launches"]) == ([], KERNELS)
    assert questions["clCreateKernel"] < 30
    assert questions["clSetKernelArg"] + questions["clEnqueueNDRangeKernel"] + questions["clReleaseKernel"] < 20
